/** Real servers, processes and relays on loopback. They know nothing of Corral's code. */
@NullMarked
package io.corral.testing;

import org.jspecify.annotations.NullMarked;
