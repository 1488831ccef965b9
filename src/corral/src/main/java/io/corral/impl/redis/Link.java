package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Durations;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One pipelined connection, with what the client library leaves out: a queue for bursts, a timeout,
 * and reconnecting.
 *
 * <p>The timeout is on progress, not on each command, so a long queue on a healthy server is no
 * failure. It is counted in ticks of the loop, so a pause of this process is none either.
 */
final class Link {
  private static final int WINDOW = 1024;
  private static final int MOST_QUEUED = 1_000_000;
  private static final long TICK = MILLISECONDS.toNanos(100);
  private static final long RECONNECT_DELAY = MILLISECONDS.toNanos(100);

  /** A connection that died in silence is found by a ping, not by the next caller. */
  private static final long PING_AFTER = SECONDS.toNanos(1);

  /**
   * DNS, TLS and signing in take several round trips. No call waits for as long, but the attempt
   * goes on.
   */
  private static final long HANDSHAKE_TIMEOUT = SECONDS.toNanos(3);

  /** What a new connection must pass before it carries any command. */
  interface Check {
    Check NONE = connection -> Future.succeededFuture();

    Future<Void> of(RedisConnection connection);
  }

  private record SentCommand(List<Request> requests, Promise<Response> reply) {}

  private final Dialer dialer;
  private final RedisUrl url;
  private final Lane lane;
  private final Check check;
  private final Deque<SentCommand> queued = new ArrayDeque<>();
  private final Deque<SentCommand> sent = new ArrayDeque<>();

  private @Nullable Redis client;
  private @Nullable RedisConnection connection;
  private @Nullable Throwable down;
  private Loop.Timer timer = Loop.Timer.NONE;
  private Promise<Void> connected = Promise.promise();
  private int awaited;
  private long quiet;
  private boolean pumping;
  private boolean retired;
  private boolean closed;

  Link(Dialer dialer, RedisUrl url, Lane lane, Check check) {
    this.check = check;
    this.dialer = dialer;
    this.url = url;
    this.lane = lane;
  }

  Future<Response> send(Request request) {
    return send(List.of(request));
  }

  /**
   * Sends commands in one write, and gives the last reply. Their failure does not say whose it is.
   */
  Future<Response> send(List<Request> requests) {
    if (failsAtOnce()) {
      return failedFuture(down);
    }
    if (queued.size() >= MOST_QUEUED) {
      return failedFuture(url + " has too many commands waiting");
    }
    if (connection != null && sent.isEmpty()) {
      quiet = 0;
    }
    SentCommand call = new SentCommand(requests, Promise.promise());
    queued.add(call);
    connect();
    pump();
    return call.reply.future();
  }

  boolean failsAtOnce() {
    return down != null && (closed || lane.servesReads());
  }

  /** Ends as the attempt does, which may be one that is under way or has been made. */
  Future<Void> connect() {
    if (client != null) {
      return connected.future();
    }
    Promise<Void> outcome = Promise.promise();
    connected = outcome;
    Redis attempt = dialer.client(url, lane, WINDOW);
    client = attempt;
    quiet = 0;
    timer.cancel();
    timer = dialer.loop().schedule(TICK, this::tick);
    attempt
        .connect()
        .compose(
            made -> {
              made.exceptionHandler(failure -> onLost(attempt, failure))
                  .endHandler(end -> onLost(attempt, new IOException("the connection closed")));
              return check.of(made).map(made);
            })
        .onFailure(failure -> onLost(attempt, failure))
        .onSuccess(
            made -> {
              if (client == attempt) {
                connection = made;
                down = null;
                quiet = 0;
                pump();
                outcome.complete();
              }
            });
    return outcome.future();
  }

  /** Closes the link once its commands have ended. It must be given no more. */
  void retire() {
    retired = true;
    closeIfSpent();
  }

  private void closeIfSpent() {
    if (retired && !closed && sent.isEmpty() && queued.isEmpty()) {
      close();
    }
  }

  void close() {
    closed = true;
    breakOff(new IOException("the connection was closed"));
  }

  private void pump() {
    // On a connection that has just closed, each send fails at once and comes back here.
    if (pumping) {
      return;
    }
    pumping = true;
    while (connection != null
        && !queued.isEmpty()
        && awaited + queued.element().requests.size() <= WINDOW) {
      SentCommand call = queued.remove();
      sent.add(call);
      awaited += call.requests.size();
      call.requests.forEach(dialer.counts()::onSent);
      write(connection, call.requests).onComplete(result -> onReply(call, result));
    }
    pumping = false;
  }

  private static Future<Response> write(RedisConnection connection, List<Request> requests) {
    return requests.size() == 1
        ? connection.send(requests.get(0))
        : connection.batch(requests).map(replies -> replies.get(replies.size() - 1));
  }

  private void onReply(SentCommand call, AsyncResult<Response> result) {
    if (!sent.remove(call)) {
      return;
    }
    awaited -= call.requests.size();
    quiet = 0;
    pump();
    closeIfSpent();
    if (result.succeeded()) {
      call.reply.complete(result.result());
      return;
    }
    RedisEvent kind =
        call.requests.size() == 1 ? RedisErrors.kindOf(call.requests.get(0), result.cause()) : null;
    if (kind != null) {
      dialer.counts().events().increment(kind);
    }
    // Behind an address that fails over by itself, only a new connection finds the new primary.
    if (Text.reason(result.cause()).contains("READONLY ")) {
      breakOff(result.cause());
    }
    call.reply.fail(RedisErrors.explain(url, result.cause()));
  }

  private void tick() {
    quiet += TICK;
    timer = dialer.loop().schedule(TICK, this::tick);
    if (connection != null && sent.isEmpty()) {
      if (quiet >= PING_AFTER) {
        send(Request.cmd(Command.PING));
      }
    } else if (quiet >= lane.patience()) {
      Throwable silence = new TimeoutException("no answer in " + Durations.format(lane.patience()));
      if (connection == null && quiet < HANDSHAKE_TIMEOUT) {
        failAll(RedisErrors.explain(url, silence));
        closeIfSpent();
      } else {
        dialer.counts().events().increment(RedisEvent.TIMEOUT);
        breakOff(silence);
      }
    }
  }

  private void onLost(Redis attempt, Throwable cause) {
    if (client == attempt) {
      boolean refused = RedisErrors.is(cause, "WRONGPASS");
      dialer
          .counts()
          .events()
          .increment(refused ? RedisEvent.PASSWORD_REFUSED : RedisEvent.DISCONNECTED);
      breakOff(cause);
    }
  }

  private void breakOff(Throwable cause) {
    Redis broken = client;
    client = null;
    connection = null;
    timer.cancel();
    if (lane.servesReads() && !closed && !retired) {
      timer = dialer.loop().schedule(RECONNECT_DELAY, this::connect);
    }
    Throwable failure = RedisErrors.explain(url, cause);
    Promise<Void> attempt = connected;
    failAll(failure);
    attempt.tryFail(failure);
    if (broken != null) {
      broken.close();
    }
  }

  private void failAll(Throwable failure) {
    List<SentCommand> failed = new ArrayList<>(sent);
    failed.addAll(queued);
    sent.clear();
    awaited = 0;
    queued.clear();
    down = failure;
    failed.forEach(call -> call.reply.fail(failure));
  }
}
