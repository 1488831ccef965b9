package io.corral.impl.bus;

import static io.corral.impl.bus.Frame.NONE;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNullElse;

import io.corral.impl.config.Durations;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.redis.PubSub;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The transport of nodes that share only Redis: requests and replies over its pub/sub.
 *
 * <p>The channels are on the server that has the log. On a Redis Cluster they are sharded, from
 * Redis 7 on. A node sends itself a message twice a second, and subscribes again after 2 s without
 * one. A message has at most 4MB, and so have all values on their way to one node. A follower that
 * is refused a value reads it from Redis.
 */
public final class PubSubTransport implements Transport {
  /**
   * For one message, and for all values that are on their way to one node. Redis drops a subscriber
   * that is 32 MB behind, and acks queue behind these bytes.
   */
  private static final long MOST_FOR_A_NODE = 4 * Sizes.MB;

  private static final long MOST_UNPUBLISHED = 4 * MOST_FOR_A_NODE;

  /** What a waiting command holds besides its bytes. */
  private static final int COMMAND_BYTES = 400;

  private static final Buffer EMPTY = Buffer.buffer(0);

  private record Awaited(Promise<@Nullable Buffer> reply, Loop.Timer timeout) {}

  private final Loop loop;
  private final PubSub channels;
  private final long self;
  private final Subscription subscription;
  private final Map<Long, Awaited> awaited = new HashMap<>();
  private final Map<Long, Long> unacked = new HashMap<>();
  private long unpublished;
  private long lastNumber;

  /** The last request for which Redis counted no subscriber. */
  private long unheard;

  /** Behind a proxy, Redis may count only the subscribers of one of its servers. */
  private boolean countsAll = true;

  public PubSubTransport(Loop loop, PubSub channels, long self) {
    this.loop = loop;
    this.channels = channels;
    this.self = self;
    this.subscription = new Subscription(loop, channels, self);
  }

  @Override
  public Future<@Nullable Buffer> ask(long node, Buffer message) {
    return subscription.isUp()
        ? request(node, NONE, message)
        : failedFuture(
            new ReplyException(
                ReplyFailure.ERROR,
                requireNonNullElse(refusal(), "this node is not subscribed to Redis")));
  }

  @Override
  public void tell(long node, Buffer message) {
    publish(node, new Frame(false, self, NONE, NONE, message));
  }

  @Override
  public void tellAll(Buffer message) {
    tell(PubSub.EVERYONE, message);
  }

  @Override
  public Future<Void> listen(Handler<Received> receiver) {
    return subscription.start(
        bytes -> {
          Frame frame = Frame.read(bytes);
          if (frame != null && frame.replyTo() == NONE) {
            receiver.handle(new ChannelMessage(frame));
          } else if (frame != null) {
            onReply(frame);
          }
        });
  }

  @Override
  public Future<Void> close() {
    subscription.stop();
    return succeededFuture();
  }

  /** Why it can carry nothing until an operator has mended that, or null. */
  public @Nullable String refusal() {
    return subscription.refusal();
  }

  private Future<@Nullable Buffer> request(long node, long replyTo, Buffer body) {
    long number = ++lastNumber;
    Promise<@Nullable Buffer> reply = Promise.promise();
    Runnable expire =
        () -> fail(number, ReplyFailure.TIMEOUT, "no answer in " + Durations.format(REPLY_TIMEOUT));
    awaited.put(number, new Awaited(reply, loop.schedule(REPLY_TIMEOUT, expire)));
    publish(node, new Frame(false, self, number, replyTo, body))
        .onComplete(
            (subscribers, failure) -> {
              if (failure != null) {
                fail(number, ReplyFailure.ERROR, Text.reason(failure));
              } else if (subscribers == 0 && countsAll) {
                unheard = number;
                fail(number, ReplyFailure.NO_HANDLERS, "it is not subscribed to Redis");
              }
            });
    return reply.future();
  }

  private Future<Long> publish(long node, Frame frame) {
    String refusal = refusal();
    long size = (long) frame.size() + COMMAND_BYTES;
    if (refusal != null) {
      return failedFuture(refusal);
    } else if (frame.body().length() > MOST_FOR_A_NODE) {
      return failedFuture(
          "a message through Redis may have at most " + Sizes.format(MOST_FOR_A_NODE));
    } else if (unpublished + size > MOST_UNPUBLISHED) {
      return failedFuture("too many messages are waiting for Redis");
    }
    unpublished += size;
    return channels.publish(node, frame.write()).andThen(ended -> unpublished -= size);
  }

  private void onReply(Frame reply) {
    countsAll &= reply.replyTo() != unheard;
    new ChannelMessage(reply).reply(null);
    if (reply.refusal()) {
      fail(reply.replyTo(), ReplyFailure.RECIPIENT_FAILURE, reply.body().toString());
      return;
    }
    Promise<@Nullable Buffer> asker = take(reply.replyTo());
    if (asker != null) {
      asker.complete(reply.body().length() == 0 ? null : reply.body());
    }
  }

  private void fail(long number, ReplyFailure kind, String reason) {
    Promise<@Nullable Buffer> asker = take(number);
    if (asker != null) {
      asker.fail(new ReplyException(kind, reason));
    }
  }

  private @Nullable Promise<@Nullable Buffer> take(long number) {
    Awaited request = awaited.remove(number);
    if (request == null) {
      return null;
    }
    request.timeout.cancel();
    return request.reply;
  }

  private void addUnacked(long node, long bytes) {
    unacked.merge(node, bytes, (known, more) -> known + more == 0 ? null : known + more);
  }

  private final class ChannelMessage implements Received {
    final Frame frame;

    ChannelMessage(Frame frame) {
      this.frame = frame;
    }

    @Override
    public Buffer body() {
      return frame.body();
    }

    @Override
    public boolean wantsReply() {
      return frame.number() != NONE;
    }

    @Override
    public void reply(@Nullable Buffer reply) {
      send(false, requireNonNullElse(reply, EMPTY));
    }

    @Override
    public Future<Void> replyAndAwaitAck(Buffer reply, boolean urgent) {
      long node = frame.sender();
      int size = reply.length();
      if ((urgent ? 0 : unacked.getOrDefault(node, 0L)) + size > MOST_FOR_A_NODE) {
        return failedFuture("the reply is too much for Redis's pub/sub");
      }
      addUnacked(node, size);
      return request(node, frame.number(), reply)
          .andThen(ended -> addUnacked(node, -size))
          .<Void>mapEmpty()
          .otherwiseEmpty();
    }

    @Override
    public void refuse(String reason) {
      send(true, Buffer.buffer(reason));
    }

    private void send(boolean refusal, Buffer body) {
      if (wantsReply()) {
        publish(frame.sender(), new Frame(refusal, self, NONE, frame.number(), body));
      }
    }
  }
}
