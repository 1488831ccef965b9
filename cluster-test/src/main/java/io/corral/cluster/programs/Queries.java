package io.corral.cluster.programs;

import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;

/** A loader's connections to PostgreSQL. */
public final class Queries {
  private final Pool pool;

  public Queries(Vertx vertx, String url, String password) {
    pool =
        Pool.pool(
            vertx,
            PgConnectOptions.fromUri(url).setPassword(password),
            // A load that is frozen with its node must not time out for that alone.
            new PoolOptions().setMaxSize(2).setConnectionTimeout((int) Wait.TIMEOUT.toSeconds()));
  }

  /** A column of the row that has this id. */
  public Future<Integer> number(String table, String column, String id) {
    return pool.query(
            "SELECT %s FROM %s WHERE id = %d".formatted(column, table, Integer.valueOf(id)))
        .execute()
        .map(rows -> rows.iterator().next().getInteger(0));
  }
}
