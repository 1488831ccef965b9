package io.corral.impl.postgres;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Loop;
import io.corral.outbox.OutboxOptions;
import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.pgclient.impl.PgConnectionFactory;
import io.vertx.pgclient.impl.PgConnectionImpl;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection, which the next statement opens again after any failure. Each statement is a
 * transaction of its own, so a relay that freezes holds no lock. Call it on the loop.
 */
final class Session {
  private static final long TIMEOUT = SECONDS.toNanos(5);

  // The server gives up first, and so does not go on with a statement that nobody waits for. It
  // need not wait for its disk: a claim or a delete that a crash undoes only repeats some work. And
  // its statistics are mostly of an empty table, so after a burst it would sort the whole backlog
  // for each claim; the cost that this puts on a sort must not start the compiler.
  private static final String SETTINGS =
      """
      SET statement_timeout = '4s';
      SET synchronous_commit = off;
      SET enable_sort = off;
      SET jit = off;
      SET default_transaction_isolation = 'read committed'
      """;

  private final ContextInternal context;
  private final Loop loop;
  private final PgConnectOptions options;
  private final Function<PgConnection, Future<?>> prepare;
  private final Runnable onLoss;
  private @Nullable Attempt current;
  private boolean closed;

  /** Every new connection goes through {@code prepare} before any statement. */
  Session(
      ContextInternal context,
      Loop loop,
      OutboxOptions outbox,
      Function<PgConnection, Future<?>> prepare,
      Runnable onLoss) {
    this.context = context;
    this.loop = loop;
    this.options = Dialing.optionsOf(outbox);
    this.prepare = prepare;
    this.onLoss = onLoss;
  }

  Future<RowSet<Row>> run(String sql, Tuple arguments) {
    if (closed) {
      return failedFuture("the relay has stopped");
    }
    if (current == null) {
      current = new Attempt();
    }
    Attempt attempt = current;
    Future<RowSet<Row>> result =
        attempt.connection.compose(open -> open.preparedQuery(sql).execute(arguments));
    return loop.within(TIMEOUT, result)
        .andThen(
            over -> {
              if (over.failed()) {
                attempt.lose();
              }
            });
  }

  void close() {
    closed = true;
    if (current != null) {
      current.end();
    }
  }

  /** A connection, from before it is open. */
  private final class Attempt {
    // PgConnection.connect would leave no way to close the socket of a server that says nothing.
    private final PgConnectionFactory factory = new PgConnectionFactory(context.owner());
    private final Future<PgConnection> connection =
        succeededFuture(options)
            .compose(to -> factory.connect(context, to))
            .compose(
                socket -> {
                  PgConnectionImpl opened = new PgConnectionImpl(factory, context, socket);
                  socket.init(opened);
                  opened.exceptionHandler(failure -> {}).closeHandler(gone -> lose());
                  return opened
                      .query(SETTINGS)
                      .execute()
                      .compose(set -> prepare.apply(opened))
                      .map(opened);
                });

    void lose() {
      if (current == this) {
        end();
        onLoss.run();
      }
    }

    void end() {
      if (current == this) {
        current = null;
        factory.close();
      }
    }
  }
}
