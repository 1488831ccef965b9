package io.corral.node;

import io.corral.impl.http.Stalls;
import io.corral.impl.vertx.Internals;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.vertx.core.http.HttpConnection;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Decodes one connection's requests, and says what memory their heads take. Nothing else sees a
 * head before it has ended, and 16KB of short headers take half a megabyte.
 */
final class CountingDecoder extends HttpRequestDecoder {
  /** The longest key takes 3,072 bytes when all of it is percent-encoded. */
  static final int LINE_BYTES = 8192;

  static final int HEADER_BYTES = 16_384;

  private final LongConsumer onUnfinished;

  // What it has read since its last message.
  private int text;
  private int headers;

  private int longestHead;
  private int excess;
  private boolean inBody;

  private CountingDecoder(LongConsumer onUnfinished) {
    super(
        new HttpDecoderConfig().setMaxInitialLineLength(LINE_BYTES).setMaxHeaderSize(HEADER_BYTES));
    this.onUnfinished = onUnfinished;
  }

  /**
   * Takes the place of Vert.x's decoder, before the connection has read anything.
   *
   * @param onUnfinished is told the bytes of the request that has yet to end, and 0 once it has
   */
  static CountingDecoder install(HttpConnection connection, LongConsumer onUnfinished) {
    CountingDecoder decoder = new CountingDecoder(onUnfinished);
    Internals.channelOf(connection)
        .pipeline()
        .replace(HttpRequestDecoder.class, "httpDecoder", decoder);
    return decoder;
  }

  /** How much more the last head holds than an ordinary one. */
  int excess() {
    return excess;
  }

  /**
   * The most that a connection's buffer for lines takes. It doubles as needed, and never shrinks.
   */
  static int bufferOf(HttpConnection connection) {
    CountingDecoder decoder = Internals.channelOf(connection).pipeline().get(CountingDecoder.class);
    return decoder == null
        ? 0
        : Math.min(HEADER_BYTES, 2 * Integer.highestOneBit(decoder.longestHead));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
    super.channelRead(context, bytes);
    long unparsed = actualReadableBytes() == 0 ? 0 : internalBuffer().capacity();
    long held = unparsed + Stalls.sizeOfHead(text, headers) + (inBody ? excess : 0);
    onUnfinished.accept(context.channel().isOpen() ? held : 0);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) throws Exception {
    onUnfinished.accept(0);
    super.channelInactive(context);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    int before = in.readableBytes();
    super.decode(context, in, out);
    text += before - in.readableBytes();
    for (int i = 0; i < out.size(); i++) {
      Object message = out.get(i);
      if (message instanceof HttpRequest) {
        longestHead = Math.max(longestHead, text);
        excess = Stalls.excessOf(text, headers);
      }
      text = 0;
      headers = 0;
      inBody = !(message instanceof LastHttpContent);
      if (!inBody) {
        onUnfinished.accept(0);
      }
    }
  }

  @Override
  protected AsciiString splitHeaderName(byte[] line, int start, int length) {
    headers++;
    return super.splitHeaderName(line, start, length);
  }
}
