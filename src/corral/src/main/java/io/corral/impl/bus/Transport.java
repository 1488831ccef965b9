package io.corral.impl.bus;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.ReplyException;
import org.jspecify.annotations.Nullable;

/** Carries bytes between the nodes of a namespace, and may lose them. Use it on the loop. */
public interface Transport {
  /** Only frees a reply's handler: the protocol has its own, shorter timeouts. */
  long REPLY_TIMEOUT = SECONDS.toNanos(3);

  /** Gives the reply, which is null for a mere ack. It fails with a {@link ReplyException}. */
  Future<@Nullable Buffer> ask(long node, Buffer message);

  void tell(long node, Buffer message);

  /** This node may get the message too. */
  void tellAll(Buffer message);

  /** Ends once other nodes can reach this one, or it is clear that they cannot for now. */
  Future<Void> listen(Handler<Received> receiver);

  Future<Void> close();

  /** A message from another node. */
  interface Received {
    Buffer body();

    boolean wantsReply();

    void reply(@Nullable Buffer reply);

    /**
     * Ends when the reply is no longer on its way. It fails only if nothing was sent.
     *
     * @param urgent whether it must not be refused for the other replies that are on their way
     */
    Future<Void> replyAndAwaitAck(Buffer reply, boolean urgent);

    /** Does nothing unless a reply is wanted. */
    void refuse(String reason);
  }
}
