package io.corral.impl.vertx;

import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpContent;
import io.vertx.core.http.HttpConnection;

/**
 * Copies the bodies that an HTTP/1 connection reads to the heap before Vert.x gets them.
 *
 * <p>Vert.x makes the same copy, but later. What it has read during a pause waits in direct memory,
 * and is never released if the connection closes first.
 */
@ChannelHandler.Sharable
public final class HeapBodies extends ChannelInboundHandlerAdapter {
  private static final HeapBodies SHARED = new HeapBodies();

  private HeapBodies() {}

  /** Call it on the connection's event loop. It does nothing the second time. */
  public static void install(HttpConnection connection) {
    ChannelPipeline handlers = Internals.channelOf(connection).pipeline();
    if (handlers.channel().isActive() && handlers.context(SHARED) == null) {
      handlers.addBefore(requireNonNull(handlers.lastContext()).name(), null, SHARED);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpContent part && part.content().isReadable()) {
      HttpContent copy = part.replace(Internals.moveToHeap(part.content()));
      copy.setDecoderResult(part.decoderResult());
      context.fireChannelRead(copy);
    } else {
      context.fireChannelRead(message);
    }
  }
}
