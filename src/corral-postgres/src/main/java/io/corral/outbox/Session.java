package io.corral.outbox;

import static io.vertx.core.Future.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.net.NetClient;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection, which the next statement opens again after any failure. Call it on the loop.
 *
 * <p>Each call is one message of the simple protocol, which the server runs as one transaction. So
 * a relay that freezes holds no lock, and a pooler may give every call to another server session:
 * none leaves a setting or a prepared statement behind.
 */
final class Session {
  private static final long TIMEOUT = SECONDS.toNanos(5);

  // The server gives up first, and so does not go on with a statement that nobody waits for. It
  // need not wait for its disk: a claim or a delete that a crash undoes only repeats some work. And
  // its statistics are mostly of an empty table, so after a burst it would sort the whole backlog
  // for each claim; the cost that this puts on a sort must not start the compiler.
  private static final String SETTINGS =
      """
      SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
      SET LOCAL application_name = 'corral-outbox';
      SET LOCAL statement_timeout = '4s';
      SET LOCAL synchronous_commit = off;
      SET LOCAL enable_sort = off;
      SET LOCAL jit = off;
      """;

  // A pooler greets its clients with a process id of its own making. So only a session that is this
  // connection's alone, and ends with it, keeps the name between transactions.
  private static final String KEEP_NAME =
      "SELECT set_config('application_name', current_setting('application_name'), false) WHERE pg_backend_pid() = ";

  private final Context context;
  private final Loop loop;
  private final PgConnectOptions options;
  private final Function<PgConnection, Future<?>> prepare;
  private @Nullable Attempt current;
  private boolean closed;

  /** Every new connection goes through {@code prepare} before any statement. */
  Session(
      Context context, Loop loop, OutboxOptions outbox, Function<PgConnection, Future<?>> prepare) {
    this.context = context;
    this.loop = loop;
    this.options = Dialing.optionsOf(outbox);
    this.prepare = prepare;
  }

  /** Runs statements as one transaction, and gives the result of the last. */
  static Future<RowSet<Row>> run(PgConnection connection, String sql) {
    return connection.query(SETTINGS + sql).execute().map(Session::last);
  }

  Future<RowSet<Row>> run(String sql) {
    if (closed) {
      return failedFuture("the relay has stopped");
    }
    if (current == null) {
      current = new Attempt();
    }
    Attempt attempt = current;
    return loop.within(TIMEOUT, attempt.connection.compose(open -> onLoop(run(open, sql))))
        .andThen(
            over -> {
              if (over.failed()) {
                attempt.end();
              }
            });
  }

  void close() {
    closed = true;
    if (current != null) {
      current.end();
    }
  }

  private <T> Future<T> onLoop(Future<T> answer) {
    Promise<T> heard = Internals.promise(context);
    answer.onComplete(heard);
    return heard.future();
  }

  private static RowSet<Row> last(RowSet<Row> results) {
    return results.next() == null ? results : last(results.next());
  }

  /** A connection, from before it is open. */
  private final class Attempt {
    // The client has no way to close the socket of a server that says nothing, but ending the
    // context that it was made in does.
    private final Context own = Internals.newContext(context.owner(), null);
    private @Nullable NetClient secondTry;
    private final Future<PgConnection> connection =
        connect()
            .recover(this::withCause)
            .compose(
                opened -> {
                  opened
                      .exceptionHandler(failure -> {})
                      .closeHandler(gone -> loop.execute(this::end));
                  return onLoop(
                      run(opened, KEEP_NAME + opened.processId())
                          .compose(named -> prepare.apply(opened))
                          .map(opened));
                });

    private Future<PgConnection> connect() {
      Promise<PgConnection> opened = Internals.promise(context);
      Internals.dispatch(
          own, () -> PgConnection.connect(context.owner(), options).onComplete(opened));
      return opened.future();
    }

    private <T> Future<T> withCause(Throwable failure) {
      if (current != this || !Handshake.hasFailed(failure)) {
        return failedFuture(failure);
      }
      secondTry = context.owner().createNetClient();
      return Handshake.repeat(secondTry, options).compose(passed -> failedFuture(failure));
    }

    void end() {
      if (current == this) {
        current = null;
        Internals.lifetimeOf(own).close();
        if (secondTry != null) {
          secondTry.close();
        }
      }
    }
  }
}
