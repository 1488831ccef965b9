package io.corral.outbox;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.time.Loop;
import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;

/** Measures the backlog, on a connection of its own: counting a long one must not delay a claim. */
final class BacklogWatch {
  /** Counting reads the whole table, which is too much for every poll. */
  private static final long SHORTEST_INTERVAL = SECONDS.toNanos(1);

  private static final String MEASURE =
      """
      SELECT count(*) FILTER (WHERE waits), count(*) FILTER (WHERE NOT waits),
        count(*) FILTER (WHERE waits AND format > 1),
        greatest(0, date_part('epoch', now() - min(created_at) FILTER (WHERE waits)))
      FROM (SELECT format, created_at, set_aside_because IS NULL AS waits
            FROM {schema}.corral_outbox) AS outbox
      """;

  private final Loop loop;
  private final OutboxOptions options;
  private final RelayReports reports;
  private final Session session;
  private Loop.Timer next = Loop.Timer.NONE;
  private boolean stopped;

  BacklogWatch(Context context, Loop loop, OutboxOptions options, RelayReports reports) {
    this.loop = loop;
    this.options = options;
    this.reports = reports;
    this.session = new Session(context, loop, options, opened -> succeededFuture());
  }

  /** Measures once. */
  Future<Backlog> measure() {
    return session
        .run(Sql.in(options.getSchema(), MEASURE))
        .map(
            rows -> {
              Row row = rows.iterator().next();
              return new Backlog(row.getLong(0), row.getDouble(3), row.getLong(1), row.getLong(2));
            })
        .onSuccess(reports::measured);
  }

  /** Measures from now on, after every second or {@code pollInterval}, whichever is longer. */
  void keepMeasuring() {
    long interval = Math.max(SHORTEST_INTERVAL, options.getPollInterval().toNanos());
    next = loop.schedule(interval, () -> measure().onComplete(this::goOn));
  }

  void stop() {
    stopped = true;
    next.cancel();
    session.close();
  }

  private void goOn(AsyncResult<Backlog> measured) {
    if (stopped) {
      return;
    }
    if (measured.failed()) {
      reports.unmeasured(measured.cause());
    }
    keepMeasuring();
  }
}
