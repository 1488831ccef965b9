package io.corral.impl.bus;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Peers;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.core.Network;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Use;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.MessageConsumer;
import io.vertx.core.tracing.TracingPolicy;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries messages between nodes. Each node has one address of its own and one that all share,
 * since looking up a new address can stall while any member is frozen. Make and use it on the loop.
 */
public final class NodeBus implements Network {
  /** Only frees the reply's handler: the protocol has its own, shorter timeouts. */
  private static final long REPLY_TIMEOUT_MILLIS = 3000;

  private static final int REFUSED = 409;

  /**
   * The bus has no backpressure, so a larger reply is charged for until its receiver has acked it.
   */
  private static final long LARGE = 8 * Sizes.KB;

  /** A reply is held as a buffer, as a frame, and in the socket's buffer. */
  static final int COPIES = 3;

  private static final String EVERYONE = "all";

  private final EventBus bus;
  private final String prefix;
  private final long self;
  private final Account largeReplies;
  private final DeliveryOptions delivery =
      new DeliveryOptions()
          .setSendTimeout(REPLY_TIMEOUT_MILLIS)
          .setTracingPolicy(TracingPolicy.IGNORE);
  private final Map<Class<?>, Peers.Receiver<Object, Object>> receivers = new LinkedHashMap<>();
  private final List<MessageConsumer<Object>> consumers;

  public NodeBus(EventBus bus, String namespace, long self, Budget budget) {
    this.largeReplies = budget.urgentAccount(Use.PEERS, null);
    this.bus = bus;
    this.prefix = "__corral." + namespace + ".";
    this.self = self;
    this.consumers = List.of(bus.consumer(addressOf(self)), bus.consumer(prefix + EVERYONE));
  }

  @Override
  public <M, R> Peers<M, R> peers(Class<R> replies) {
    return new Peers<>() {
      @Override
      public Future<R> ask(long node, M message) {
        return bus.<@Nullable Buffer>request(addressOf(node), Wire.write(self, message), delivery)
            .onSuccess(NodeBus.this::ack)
            .map(
                reply ->
                    reply.body() == null ? null : replies.cast(Wire.read(reply.body()).message()));
      }

      @Override
      public void tell(long node, M message) {
        bus.send(addressOf(node), Wire.write(self, message), delivery);
      }

      @Override
      public void tellAll(M message) {
        bus.publish(prefix + EVERYONE, Wire.write(self, message), delivery);
      }
    };
  }

  @Override
  public <M> void route(Class<M> type, Peers.Receiver<M, ?> receiver) {
    receivers.put(
        type,
        (sender, message) -> receiver.receive(sender, type.cast(message)).map(reply -> reply));
  }

  public Future<Void> listen() {
    return Future.all(
            consumers.stream().map(one -> one.handler(this::onMessage).completion()).toList())
        .mapEmpty();
  }

  public Future<Void> close() {
    return Future.all(consumers.stream().map(MessageConsumer::unregister).toList()).mapEmpty();
  }

  private void onMessage(Message<Object> message) {
    succeededFuture(message.body())
        .map(body -> Wire.read((Buffer) body))
        .compose(this::deliver)
        .compose(
            reply -> message.replyAddress() == null ? succeededFuture() : answer(message, reply))
        .onFailure(failure -> message.fail(REFUSED, Text.reason(failure)));
  }

  /** It fails if there is no room. A follower then finds the value in Redis. */
  private Future<Void> answer(Message<Object> request, @Nullable Object reply) {
    Buffer bytes = reply == null ? null : Wire.write(self, reply);
    if (bytes == null || bytes.length() <= LARGE) {
      request.reply(bytes, delivery);
      return succeededFuture();
    }
    return largeReplies.admit(
        (long) COPIES * bytes.length(),
        charge -> request.replyAndRequest(bytes, delivery).<Void>mapEmpty().otherwiseEmpty());
  }

  private void ack(Message<?> reply) {
    if (reply.replyAddress() != null) {
      reply.reply(null, delivery);
    }
  }

  private Future<Object> deliver(Wire.Envelope envelope) {
    if (envelope.sender() == self) {
      return succeededFuture();
    }
    for (Map.Entry<Class<?>, Peers.Receiver<Object, Object>> route : receivers.entrySet()) {
      if (route.getKey().isInstance(envelope.message())) {
        return route.getValue().receive(envelope.sender(), envelope.message());
      }
    }
    return failedFuture("the message is not a request");
  }

  private String addressOf(long node) {
    return prefix + HexFormat.of().toHexDigits(node);
  }
}
