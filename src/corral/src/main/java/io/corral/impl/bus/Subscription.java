package io.corral.impl.bus;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Text;
import io.corral.impl.redis.PubSub;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node subscribed. A subscription can die in silence, or stay on a server that has been
 * replaced. So the node keeps sending itself an empty message, and subscribes again when those stop
 * coming back. Use it on the loop.
 */
final class Subscription {
  private static final Logger LOG = System.getLogger(Subscription.class.getName());
  private static final long TICK = MILLISECONDS.toNanos(500);
  private static final long AFTER_FAILURE = MILLISECONDS.toNanos(100);
  private static final long AFTER_REFUSAL = SECONDS.toNanos(10);

  // In ticks, so that a pause of this process is no silence.
  private static final int PATIENCE = 4;
  private static final int PATIENCE_TO_CONNECT = 8;

  /** The first attempts may come before the Sentinels have named a primary. */
  private static final int ATTEMPTS_AT_THE_START = 3;

  private final Loop loop;
  private final PubSub channels;
  private final long self;
  private final Promise<Void> settled = Promise.promise();
  private Handler<Buffer> messages = message -> {};
  private Loop.Timer timer = Loop.Timer.NONE;
  private @Nullable String refusal;
  private long attempt;
  private int ticksLeft;
  private boolean subscribed;

  Subscription(Loop loop, PubSub channels, long self) {
    this.loop = loop;
    this.channels = channels;
    this.self = self;
  }

  /** Ends with the first message that comes back, or when none can for now. */
  Future<Void> start(Handler<Buffer> receiver) {
    messages = receiver;
    subscribe();
    return settled.future();
  }

  void stop() {
    attempt++;
    subscribed = false;
    timer.cancel();
    channels.unsubscribe();
  }

  /** Whether a reply could reach this node, as far as it knows. */
  boolean isUp() {
    return subscribed;
  }

  @Nullable String refusal() {
    return refusal;
  }

  private void subscribe() {
    long mine = attempt;
    ticksLeft = PATIENCE_TO_CONNECT;
    timer = loop.schedule(TICK, this::tick);
    channels
        .subscribe(self, this::onSubscribed, this::onMessage)
        .onFailure(failure -> onLost(mine, failure));
  }

  private void onSubscribed() {
    subscribed = true;
    sendToSelf();
  }

  private void tick() {
    if (--ticksLeft == 0) {
      stop();
      subscribe();
      return;
    }
    timer = loop.schedule(TICK, this::tick);
    if (subscribed) {
      sendToSelf();
    }
  }

  /** A node that may not publish must not stay subscribed, or others would wait for its replies. */
  private void sendToSelf() {
    long mine = attempt;
    channels
        .publish(self, Buffer.buffer(0))
        .onFailure(
            failure -> {
              if (failure instanceof PubSub.Forbidden) {
                onLost(mine, failure);
              }
            });
  }

  private void onMessage(Buffer message) {
    if (message.length() > 0) {
      messages.handle(message);
      return;
    }
    ticksLeft = PATIENCE;
    settled.tryComplete();
    if (refusal != null) {
      refusal = null;
      LOG.log(Level.INFO, "This node may use Redis's pub/sub now");
    }
  }

  private void onLost(long lost, Throwable cause) {
    if (lost != attempt) {
      return;
    }
    stop();
    boolean forbidden = cause instanceof PubSub.Forbidden;
    timer = loop.schedule(forbidden ? AFTER_REFUSAL : AFTER_FAILURE, this::subscribe);
    if (forbidden && refusal == null) {
      refusal = Text.reason(cause);
      LOG.log(
          Level.WARNING,
          "This node cannot talk to others. Reads stay fresh, but each node loads for itself, and"
              + " invalidations take up to a second to confirm: "
              + refusal);
    }
    if (forbidden || attempt >= ATTEMPTS_AT_THE_START) {
      settled.tryComplete();
    }
  }
}
