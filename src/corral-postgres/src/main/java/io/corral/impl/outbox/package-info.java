/**
 * The rules by which rows of the outbox become invalidations. It reaches time through the loop, and
 * the table through an interface of its own.
 */
@NullMarked
package io.corral.impl.outbox;

import org.jspecify.annotations.NullMarked;
