/** Tells traces and users' listeners what the read and write paths tell their one listener. */
@NullMarked
package io.corral.impl.observe;

import org.jspecify.annotations.NullMarked;
