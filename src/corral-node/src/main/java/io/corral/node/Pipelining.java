package io.corral.node;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Sizes;
import io.corral.impl.vertx.Internals;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.http.HttpConnection;

/**
 * Bounds the requests that one event loop's clients have sent ahead of their answers. Vert.x
 * decodes all that it has read, and the memory budget sees a request only when its turn has come.
 * Use it on that event loop.
 */
final class Pipelining {
  private static final long BYTES_EACH = Sizes.KB;

  private final long most;
  private long waiting;

  /** With the bytes that they may take. */
  Pipelining(long bytes) {
    this.most = bytes / BYTES_EACH;
  }

  void onOpened(HttpConnection connection) {
    ChannelPipeline handlers = Internals.channelOf(connection).pipeline();
    handlers.addBefore(
        requireNonNull(handlers.lastContext()).name(), null, new RequestsAhead(connection));
  }

  /** The turn of the connection's next request has come. */
  void onRequest(HttpConnection connection) {
    RequestsAhead ahead = Internals.channelOf(connection).pipeline().get(RequestsAhead.class);
    if (ahead != null) {
      ahead.remove(1);
    }
  }

  private final class RequestsAhead extends ChannelInboundHandlerAdapter {
    private final HttpConnection connection;
    private int count;

    RequestsAhead(HttpConnection connection) {
      this.connection = connection;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof HttpRequest) {
        count++;
        waiting++;
        // A client that waits for each answer is never dropped.
        if (count > 1 && waiting > most) {
          remove(count);
          Internals.abort(connection);
        }
      }
      if (context.channel().isOpen()) {
        context.fireChannelRead(message);
      } else {
        ReferenceCountUtil.release(message);
      }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
      remove(count);
    }

    void remove(int requests) {
      int known = Math.min(requests, count);
      count -= known;
      waiting -= known;
    }
  }
}
