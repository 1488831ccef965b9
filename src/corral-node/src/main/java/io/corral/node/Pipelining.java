package io.corral.node;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Sizes;
import io.corral.impl.vertx.Internals;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpContent;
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

  /** With the bytes that they and their bodies may take. */
  Pipelining(long bytes) {
    this.most = bytes;
  }

  void onOpened(HttpConnection connection) {
    Internals.readOnceATurn(connection);
    ChannelPipeline handlers = Internals.channelOf(connection).pipeline();
    handlers.addBefore(
        requireNonNull(handlers.lastContext()).name(), null, new RequestsAhead(connection));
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
    private int count;
    private long bytes;

    RequestsAhead(HttpConnection connection) {
      this.connection = connection;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      // A client that waits for each answer has none ahead, and is never dropped.
      boolean ahead = count > 0;
      if (message instanceof HttpRequest) {
        count++;
        add(BYTES_EACH);
      } else if (ahead && message instanceof HttpContent part) {
        add(part.content().readableBytes());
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

    /** The bodies count until no request is ahead. */
    void onTurn() {
      if (count > 1) {
        count--;
        add(-BYTES_EACH);
      } else {
        clear();
      }
    }

    private void add(long more) {
      bytes += more;
      waiting += more;
    }

    private void clear() {
      count = 0;
      add(-bytes);
    }
  }
}
