/**
 * The places that hold values, and what may enter and leave them. It uses {@code mode}, {@code
 * event} and the rooms below those.
 */
@NullMarked
package io.corral.impl.tier;

import org.jspecify.annotations.NullMarked;
