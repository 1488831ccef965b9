/** What Corral's HTTP calls to origins and to edges have in common. */
@NullMarked
package io.corral.impl.client;

import org.jspecify.annotations.NullMarked;
