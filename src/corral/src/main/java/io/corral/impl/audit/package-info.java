/**
 * The audit, which compares served copies with the origin. It uses {@code read} and the rooms below
 * that.
 */
@NullMarked
package io.corral.impl.audit;

import org.jspecify.annotations.NullMarked;
