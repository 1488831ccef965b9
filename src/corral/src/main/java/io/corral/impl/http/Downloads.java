package io.corral.impl.http;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends bodies no faster than their clients read. All clients of one array share it, and each holds
 * one slice besides. Any thread may call it.
 */
public final class Downloads {
  private static final int SLICE = (int) (32 * Sizes.KB);

  /** It costs less than its request did, so it needs no charge of its own. */
  private static final int SMALL = (int) (2 * Sizes.KB);

  /** Vert.x stops writing past 64KB. More than this is an application's own large answer. */
  private static final long MOST_OF_SMALL_ANSWERS = 96 * Sizes.KB;

  private static final byte[] NONE = new byte[0];
  private static final long TICK = SECONDS.toNanos(1);

  /** A client is dropped if it reads nothing for so long while others are refused. */
  private static final int TICKS_UNDER_PRESSURE = 2;

  private final Loop loop;
  private final Budget budget;
  private final Account account;
  private final IdentityHashMap<byte[], Charge> bodies = new IdentityHashMap<>(0);

  /** They share one timer, since most end at once. */
  private final Set<Download> underWay = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean ticking = new AtomicBoolean();

  public Downloads(Loop loop, Budget budget, Account account) {
    this.loop = loop;
    this.budget = budget;
    this.account = account;
  }

  /**
   * Ends the response with the body. It fails only if there is no room, and has then not touched
   * the response.
   *
   * @param head sets the status and any other headers
   */
  public Future<Void> send(
      HttpServerRequest request, String mediaType, byte[] body, Runnable head) {
    HttpServerResponse response = request.response();
    boolean bodiless = request.method().equals(HttpMethod.HEAD);
    if (response.closed()) {
      return succeededFuture();
    }
    Runnable begin =
        () -> {
          head.run();
          response.putHeader(HttpHeaders.CONTENT_TYPE, mediaType);
          response.putHeader(HttpHeaders.CONTENT_LENGTH, Integer.toString(body.length));
        };
    if (bodiless || body.length <= SMALL) {
      begin.run();
      return Stalls.endSmall(request, body);
    }
    return account.admit(
        Math.min(SLICE, body.length) + Stalls.costOf(request),
        slice -> {
          Download download = new Download(request, body);
          if (body.length <= SLICE) {
            // It is copied at once, so there is no array to share.
            return download.start(begin);
          }
          share(body, slice);
          return succeededFuture(begin)
              .compose(download::start)
              .andThen(ended -> unshare(body, slice));
        });
  }

  /**
   * Charges for a request that waits behind unsent answers. If those may be small ones, it also
   * charges for them, and gives the client as long to read them as a slice.
   */
  public void watchUnsent(HttpServerRequest request) {
    long unsent = Stalls.unsentBefore(request);
    if (unsent == 0) {
      return;
    }
    boolean small = unsent <= MOST_OF_SMALL_ANSWERS;
    account
        .admit(
            // Their buffers and futures take about as much again.
            Stalls.costOf(request) + (small ? 2 * unsent : 0),
            room -> {
              Future<Void> sent = Internals.whenSent(request.connection());
              return small ? new Download(request, NONE).await(sent) : sent;
            })
        .onFailure(noRoom -> Stalls.dropIfStillBehind(request));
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

  private void tickSoon() {
    if (!ticking.get() && ticking.compareAndSet(false, true)) {
      loop.schedule(TICK, this::tick);
    }
  }

  private void tick() {
    ticking.set(false);
    long refusals = refusals();
    underWay.forEach(download -> download.watchSoon(refusals));
    if (!underWay.isEmpty()) {
      tickSoon();
    }
  }

  private long refusals() {
    return budget.refusals(Use.RESPONSES) + budget.refusals(Use.VALUES);
  }

  private final class Download {
    private final HttpServerRequest request;
    private final Promise<Void> ended = Promise.promise();

    /** Empty once its last slice has been copied. */
    private byte[] body;

    // One thread at a time writes these.
    private volatile int sent;
    private volatile Future<Void> written = succeededFuture();

    private volatile boolean watchIsDue;

    // Only the connection's event loop uses these.
    private int sentBefore = -1;
    private int stalledTicks;
    private long refusalsBefore;

    Download(HttpServerRequest request, byte[] body) {
      this.request = request;
      this.body = body;
    }

    /** It succeeds also when the client has gone. */
    Future<Void> start(Runnable begin) {
      begin.run();
      writeOn();
      return watched();
    }

    /** The same for what was written to the connection before. */
    Future<Void> await(Future<Void> earlier) {
      written = earlier.onComplete(over -> ended.tryComplete());
      return watched();
    }

    private Future<Void> watched() {
      if (ended.future().isComplete()) {
        return ended.future();
      }
      underWay.add(this);
      tickSoon();
      return ended.future().andThen(over -> underWay.remove(this));
    }

    private void writeOn() {
      boolean last = false;
      while (written.succeeded() && !last) {
        int from = sent;
        int length = Math.min(SLICE, body.length - from);
        Buffer slice = Buffer.buffer(length).appendBytes(body, from, length);
        sent = from + length;
        last = from + length == body.length;
        body = last ? NONE : body;
        try {
          written = last ? request.response().end(slice) : request.response().write(slice);
        } catch (RuntimeException closed) {
          written = failedFuture(closed);
        }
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

    /** The ticks that pass while its event loop is busy are not held against the client. */
    private void watchSoon(long refusals) {
      if (!watchIsDue) {
        watchIsDue = true;
        Internals.onEventLoopOf(request.connection(), () -> watch(refusals));
      }
    }

    private void watch(long refusals) {
      watchIsDue = false;
      int now = sent;
      // If the last slice is out, the next waits for a busy worker.
      if (now != sentBefore || written.isComplete()) {
        sentBefore = now;
        stalledTicks = 0;
        refusalsBefore = refusals;
      } else if (++stalledTicks * TICK >= Stalls.LONGEST.toNanos()
          || (stalledTicks >= TICKS_UNDER_PRESSURE && refusals > refusalsBefore)) {
        if (ended.tryComplete()) {
          Stalls.drop(request);
        }
      }
    }
  }
}
