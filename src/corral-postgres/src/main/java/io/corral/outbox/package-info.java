/**
 * Invalidations that commit with the data, in a PostgreSQL table. The rules of the relay are in
 * {@code io.corral.impl.outbox}, and this package connects them to PostgreSQL and to the node.
 */
@NullMarked
package io.corral.outbox;

import org.jspecify.annotations.NullMarked;
