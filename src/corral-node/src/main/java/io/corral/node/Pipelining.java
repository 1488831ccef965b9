package io.corral.node;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Sizes;
import io.corral.impl.vertx.Internals;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.http.HttpConnection;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Bounds the requests that one event loop's clients have sent ahead of their answers. Vert.x
 * decodes all that it has read, and the memory budget sees a request only when its turn has come.
 * Use it on that event loop.
 */
final class Pipelining {
  private static final long BYTES_EACH = Sizes.KB;

  /**
   * Small answers need no room in the budget. Once so many of their bytes are unsent, the next
   * request is charged for them. Netty's own mark is 64KB.
   */
  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(2048, 4096);

  private final long most;
  private long waiting;

  /** With the bytes that they and their bodies may take. */
  Pipelining(long bytes) {
    this.most = bytes;
  }

  void onOpened(HttpConnection connection, CountingDecoder decoder) {
    Internals.readOnceATurn(connection);
    Channel channel = Internals.channelOf(connection);
    channel.config().setWriteBufferWaterMark(UNSENT);
    ChannelPipeline handlers = channel.pipeline();
    handlers.addBefore(
        requireNonNull(handlers.lastContext()).name(),
        null,
        new RequestsAhead(connection, decoder));
  }

  /** The turn of the connection's next request has come. */
  void onRequest(HttpConnection connection) {
    RequestsAhead ahead = Internals.channelOf(connection).pipeline().get(RequestsAhead.class);
    if (ahead != null) {
      ahead.onTurn();
    }
  }

  private final class RequestsAhead extends ChannelInboundHandlerAdapter {
    private final HttpConnection connection;
    private final CountingDecoder decoder;

    /** The bytes of each, oldest first. */
    private final Deque<Long> sizes = new ArrayDeque<>(0);

    RequestsAhead(HttpConnection connection, CountingDecoder decoder) {
      this.decoder = decoder;
      this.connection = connection;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      // A client that waits for each answer has none ahead, and is never dropped.
      boolean ahead = !sizes.isEmpty();
      if (message instanceof HttpRequest) {
        add(BYTES_EACH + decoder.excess());
      } else if (ahead && message instanceof HttpContent part) {
        waiting -= sizes.getLast();
        add(sizes.removeLast() + part.content().readableBytes());
      }
      if (ahead && waiting > most) {
        clear();
        Internals.abort(connection);
      }
      if (context.channel().isOpen()) {
        context.fireChannelRead(message);
      } else {
        ReferenceCountUtil.release(message);
      }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
      clear();
    }

    void onTurn() {
      waiting -= sizes.isEmpty() ? 0 : sizes.removeFirst();
    }

    private void add(long size) {
      sizes.addLast(size);
      waiting += size;
    }

    private void clear() {
      while (!sizes.isEmpty()) {
        onTurn();
      }
    }
  }
}
