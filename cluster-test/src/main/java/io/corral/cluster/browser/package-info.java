/** A real browser for tests. It knows nothing of Corral. */
@NullMarked
package io.corral.cluster.browser;

import org.jspecify.annotations.NullMarked;
