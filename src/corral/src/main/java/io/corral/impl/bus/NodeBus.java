package io.corral.impl.bus;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.bus.Transport.Received;
import io.corral.impl.coherence.Peers;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.core.Network;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries the nodes' messages over a {@link Transport}. Make and use it on the loop. */
public final class NodeBus implements Network {
  /**
   * No transport has backpressure, so a larger reply is charged for until its receiver has acked
   * it.
   */
  private static final long LARGE = 8 * Sizes.KB;

  /** A reply is held as a buffer, as a frame, and in the socket's buffer. */
  static final int COPIES = 3;

  private final Transport transport;
  private final long self;
  private final Account largeReplies;
  private final Account reports;
  private final Map<Class<?>, Peers.Receiver<Object, Object>> receivers = new LinkedHashMap<>();

  public NodeBus(Transport transport, long self, Budget budget) {
    this.transport = transport;
    this.self = self;
    this.largeReplies = budget.urgentAccount(Use.PEERS, null);
    this.reports = budget.operatorsAccount(Use.REPORTS);
  }

  @Override
  public <M, R> Peers<M, R> peers(Class<R> replies) {
    return new Peers<>() {
      @Override
      public Future<R> ask(long node, M message) {
        return transport
            .ask(node, Wire.write(self, message))
            .map(reply -> reply == null ? null : replies.cast(Wire.read(reply).message()));
      }

      @Override
      public void tell(long node, M message) {
        transport.tell(node, Wire.write(self, message));
      }

      @Override
      public void tellAll(M message) {
        transport.tellAll(Wire.write(self, message));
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
    return transport.listen(this::onMessage);
  }

  private void onMessage(Received message) {
    succeededFuture(message)
        .map(received -> Wire.read(received.body()))
        .compose(this::deliver)
        .compose(reply -> message.wantsReply() ? answer(message, reply) : succeededFuture())
        .onFailure(failure -> message.refuse(Text.reason(failure)));
  }

  /** It fails if there is no room. A follower then finds the value in Redis. */
  private Future<Void> answer(Received request, @Nullable Object reply) {
    Buffer bytes = reply == null ? null : Wire.write(self, reply);
    if (bytes == null || bytes.length() <= LARGE) {
      request.reply(bytes);
      return succeededFuture();
    }
    boolean report = reply instanceof Inquiries.Note;
    return (report ? reports : largeReplies)
        .admit((long) COPIES * bytes.length(), charge -> request.replyAndAwaitAck(bytes, report));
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
}
