/**
 * Invalidations that commit with the data, in a PostgreSQL table. To use it, add {@code
 * io.vertx:vertx-pg-client} to your dependencies.
 */
@NullMarked
package io.corral.outbox;

import org.jspecify.annotations.NullMarked;
