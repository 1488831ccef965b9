package io.corral.impl.http;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Loop;
import io.corral.impl.config.Sizes;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Use;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends bodies no faster than their clients read. All clients of one array share it, and each holds
 * one slice besides. Any thread may call it.
 */
public final class Downloads {
  private static final int SLICE = (int) (32 * Sizes.KB);

  /** A socket takes so much at once, so it needs no charge unless earlier bodies are waiting. */
  private static final int SMALL = 2 * SLICE;

  private static final long TICK = SECONDS.toNanos(1);

  /** A client is dropped if it reads nothing for so long while others are refused. */
  private static final int TICKS_UNDER_PRESSURE = 2;

  private final Loop loop;
  private final Budget budget;
  private final Account account;
  private final IdentityHashMap<byte[], Charge> bodies = new IdentityHashMap<>(0);

  /** For one cache, or with null for the node itself. */
  public Downloads(Loop loop, Budget budget, @Nullable String cache) {
    this.loop = loop;
    this.budget = budget;
    this.account = budget.urgentAccount(Use.RESPONSES, cache);
  }

  /**
   * Ends the response with the body. It fails only if there is no room, and has then not touched
   * the response.
   *
   * @param head sets the status and the headers
   */
  public Future<Void> send(HttpServerRequest request, byte[] body, Runnable head) {
    HttpServerResponse response = request.response();
    boolean bodiless = request.method().equals(HttpMethod.HEAD);
    if (response.closed()) {
      return succeededFuture();
    }
    if (bodiless || (body.length <= SMALL && !response.writeQueueFull())) {
      begin(response, body, head);
      return (bodiless ? response.end() : response.end(Buffer.buffer(body))).otherwiseEmpty();
    }
    return account.admit(
        SLICE + Stalls.WAITING_REQUEST_BYTES,
        slice -> {
          share(body, slice);
          return succeededFuture(new Download(request, body))
              .compose(
                  download -> {
                    begin(response, body, head);
                    return download.start();
                  })
              .andThen(ended -> unshare(body, slice));
        });
  }

  private static void begin(HttpServerResponse response, byte[] body, Runnable head) {
    head.run();
    response.putHeader(HttpHeaders.CONTENT_LENGTH, Integer.toString(body.length));
  }

  private synchronized void share(byte[] body, Charge reader) {
    Charge known = bodies.get(body);
    Charge charge = known != null ? known.retain() : account.tryCharge(body.length);
    if (charge == null) {
      throw account.refuse(body.length);
    }
    bodies.put(body, charge);
    reader.keep(charge);
    charge.release();
  }

  private synchronized void unshare(byte[] body, Charge reader) {
    reader.keep(null);
    bodies.computeIfPresent(body, (same, charge) -> charge.isReleased() ? null : charge);
  }

  private long refusals() {
    return budget.refusals(Use.RESPONSES) + budget.refusals(Use.VALUES);
  }

  private final class Download {
    private final HttpServerRequest request;
    private final byte[] body;
    private final Promise<Void> ended = Promise.promise();

    /** One thread at a time writes it. */
    private volatile int sent;

    private volatile Loop.Timer timer = Loop.Timer.NONE;

    Download(HttpServerRequest request, byte[] body) {
      this.request = request;
      this.body = body;
    }

    /** It succeeds also when the client has gone. */
    Future<Void> start() {
      writeOn();
      watch(sent, 0, refusals());
      return ended.future().andThen(over -> timer.cancel());
    }

    private void writeOn() {
      Future<Void> written = succeededFuture();
      boolean last = false;
      while (written.succeeded() && !last) {
        int from = sent;
        int length = Math.min(SLICE, body.length - from);
        Buffer slice = Buffer.buffer(length).appendBytes(body, from, length);
        sent = from + length;
        last = from + length == body.length;
        written =
            succeededFuture(slice)
                .compose(last ? request.response()::end : request.response()::write);
      }
      boolean more = !last;
      written.onComplete(
          outcome -> {
            if (more && outcome.succeeded()) {
              writeOn();
            } else {
              ended.tryComplete();
            }
          });
    }

    private void watch(int sentBefore, int stalledTicks, long refusalsBefore) {
      if (ended.future().isComplete()) {
        return;
      }
      if (stalledTicks * TICK >= Stalls.LONGEST.toNanos()
          || (stalledTicks >= TICKS_UNDER_PRESSURE && refusals() > refusalsBefore)) {
        Stalls.drop(request);
        ended.tryComplete();
        return;
      }
      timer =
          loop.schedule(
              TICK,
              () -> {
                int now = sent;
                if (now == sentBefore) {
                  watch(now, stalledTicks + 1, refusalsBefore);
                } else {
                  watch(now, 0, refusals());
                }
              });
    }
  }
}
