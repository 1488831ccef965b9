package io.corral.impl.postgres;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Loop;
import io.corral.impl.outbox.Backlog;
import io.corral.outbox.OutboxOptions;
import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;

/** Measures the backlog, on a connection of its own: counting a long one must not delay a claim. */
final class BacklogWatch {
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
  private final Reports reports;
  private final Session session;
  private Loop.Timer next = Loop.Timer.NONE;
  private boolean stopped;

  BacklogWatch(ContextInternal context, Loop loop, OutboxOptions options, Reports reports) {
    this.loop = loop;
    this.options = options;
    this.reports = reports;
    this.session = new Session(context, loop, options, opened -> succeededFuture(), () -> {});
  }

  /** Measures once. */
  Future<Backlog> measure() {
    return session
        .run(PostgresTable.in(options.getSchema(), MEASURE), Tuple.tuple())
        .map(
            rows -> {
              Row row = rows.iterator().next();
              return new Backlog(row.getLong(0), row.getDouble(3), row.getLong(1), row.getLong(2));
            })
        .onSuccess(reports::measured);
  }

  /** Measures after every {@code pollInterval} from now on. */
  void keepMeasuring() {
    next =
        loop.schedule(
            options.getPollInterval().toNanos(),
            () ->
                measure()
                    .onComplete(
                        (backlog, failure) -> {
                          if (stopped) {
                            return;
                          }
                          if (failure != null) {
                            reports.unmeasured(failure);
                          }
                          keepMeasuring();
                        }));
  }

  void stop() {
    stopped = true;
    next.cancel();
    session.close();
  }
}
