/**
 * The outbox's table in PostgreSQL. Only this package may use vertx-pg-client, which is optional.
 */
@NullMarked
package io.corral.impl.postgres;

import org.jspecify.annotations.NullMarked;
