package io.corral.node;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import org.jspecify.annotations.Nullable;

/**
 * Has one connection's bodies take little more memory than their bytes while they wait. It joins
 * the short chunks of one read, and drops trailers, which Vert.x would not show anyway.
 */
final class CompactBodies extends ChannelInboundHandlerAdapter {
  /** A chunk takes over 100 bytes besides its own. */
  private static final int SHORT = 1024;

  private @Nullable ByteBuf joined;

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof LastHttpContent last) {
      if (!last.trailingHeaders().isEmpty()) {
        last.trailingHeaders().clear();
      }
    } else if (message instanceof HttpContent chunk && chunk.content().readableBytes() < SHORT) {
      joined = (joined == null ? Unpooled.buffer() : joined).writeBytes(chunk.content());
      chunk.release();
      return;
    }
    passOn(context);
    context.fireChannelRead(message);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    passOn(context);
    context.fireChannelReadComplete();
  }

  private void passOn(ChannelHandlerContext context) {
    ByteBuf bytes = joined;
    if (bytes != null) {
      joined = null;
      context.fireChannelRead(new DefaultHttpContent(bytes));
    }
  }
}
