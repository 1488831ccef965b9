package io.corral.impl.vertx;

import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpContent;
import io.vertx.core.http.HttpConnection;
import java.util.Queue;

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
    if (handlers.context(SHARED) != null) {
      return;
    }
    if (handlers.channel().isActive()) {
      handlers.addBefore(requireNonNull(handlers.lastContext()).name(), null, SHARED);
    }
    // In an application's server, the connection has been reading before Corral hears of it.
    Queue<Object> waiting = Internals.readDuringPause(connection);
    for (int left = waiting.size(); left > 0; left--) {
      waiting.add(onHeap(waiting.remove()));
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    context.fireChannelRead(onHeap(message));
  }

  private static Object onHeap(Object message) {
    if (!(message instanceof HttpContent part) || !part.content().isReadable()) {
      return message;
    }
    HttpContent copy = part.replace(Internals.moveToHeap(part.content()));
    copy.setDecoderResult(part.decoderResult());
    return copy;
  }
}
