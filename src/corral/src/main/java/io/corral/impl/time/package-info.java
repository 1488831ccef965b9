/** The thread and the clock that code runs on, as an interface, so that a test can drive both. */
@NullMarked
package io.corral.impl.time;

import org.jspecify.annotations.NullMarked;
