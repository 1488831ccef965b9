package io.corral.impl.bus;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.MessageConsumer;
import io.vertx.core.tracing.TracingPolicy;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The transport of a clustered Vert.x. Each node has one address of its own and one that all share,
 * since looking up a new address can stall while any member is frozen.
 */
public final class EventBusTransport implements Transport {
  private static final int REFUSED = 409;
  private static final String EVERYONE = "all";
  private static final DeliveryOptions DELIVERY =
      new DeliveryOptions()
          .setSendTimeout(NANOSECONDS.toMillis(REPLY_TIMEOUT))
          .setTracingPolicy(TracingPolicy.IGNORE);

  private final EventBus bus;
  private final String prefix;
  private final List<MessageConsumer<Object>> consumers;

  public EventBusTransport(EventBus bus, String namespace, long self) {
    this.bus = bus;
    this.prefix = "__corral." + namespace + ".";
    this.consumers = List.of(bus.consumer(addressOf(self)), bus.consumer(prefix + EVERYONE));
  }

  @Override
  public Future<@Nullable Buffer> ask(long node, Buffer message) {
    return bus.<@Nullable Buffer>request(addressOf(node), message, DELIVERY)
        .onSuccess(EventBusTransport::ack)
        .map(Message::body);
  }

  @Override
  public void tell(long node, Buffer message) {
    bus.send(addressOf(node), message, DELIVERY);
  }

  @Override
  public void tellAll(Buffer message) {
    bus.publish(prefix + EVERYONE, message, DELIVERY);
  }

  @Override
  public Future<Void> listen(Handler<Received> receiver) {
    Handler<Message<Object>> handler = message -> receiver.handle(new BusMessage(message));
    return Future.all(consumers.stream().map(one -> one.handler(handler).completion()).toList())
        .mapEmpty();
  }

  @Override
  public Future<Void> close() {
    return Future.all(consumers.stream().map(MessageConsumer::unregister).toList()).mapEmpty();
  }

  private static void ack(Message<?> reply) {
    if (reply.replyAddress() != null) {
      reply.reply(null, DELIVERY);
    }
  }

  private String addressOf(long node) {
    return prefix + HexFormat.of().toHexDigits(node);
  }

  private record BusMessage(Message<Object> message) implements Received {
    @Override
    public Buffer body() {
      return (Buffer) message.body();
    }

    @Override
    public boolean wantsReply() {
      return message.replyAddress() != null;
    }

    @Override
    public void reply(@Nullable Buffer reply) {
      message.reply(reply, DELIVERY);
    }

    @Override
    public Future<Void> replyAndAwaitAck(Buffer reply, boolean urgent) {
      return message.replyAndRequest(reply, DELIVERY).<Void>mapEmpty().otherwiseEmpty();
    }

    @Override
    public void refuse(String reason) {
      message.fail(REFUSED, reason);
    }
  }
}
