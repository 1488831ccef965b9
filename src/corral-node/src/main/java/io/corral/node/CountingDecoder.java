package io.corral.node;

import io.corral.impl.http.Stalls;
import io.corral.impl.vertx.Internals;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.vertx.core.http.HttpConnection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one connection's requests, and says what memory their heads take. Nothing else sees a
 * head before it has ended, and 16KB of short headers take half a megabyte.
 */
final class CountingDecoder extends HttpRequestDecoder {
  /** The longest key takes 3,072 bytes when all of it is percent-encoded. */
  static final int LINE_BYTES = 8192;

  static final int HEADER_BYTES = 16_384;

  private static final String NAME = "httpDecoder";

  /** Is told the bytes of the request that has yet to end, and 0 once it has. */
  interface Unfinished {
    void accept(long bytes, boolean inBody);
  }

  private final Unfinished onUnfinished;
  private final Runnable onBufferGrown;

  // What it has read since its last message.
  private int text;
  private int headers;

  private int buffer;
  private int excess;
  private boolean inBody;
  private boolean reading;

  private CountingDecoder(Unfinished onUnfinished, Runnable onBufferGrown) {
    super(
        new HttpDecoderConfig().setMaxInitialLineLength(LINE_BYTES).setMaxHeaderSize(HEADER_BYTES));
    this.onUnfinished = onUnfinished;
    this.onBufferGrown = onBufferGrown;
  }

  /**
   * Takes the place of Vert.x's decoder, before the connection has read anything.
   *
   * @param onBufferGrown is told when a chunk extension or a trailer has enlarged its buffer
   */
  static CountingDecoder install(
      HttpConnection connection, Unfinished onUnfinished, Runnable onBufferGrown) {
    CountingDecoder decoder = new CountingDecoder(onUnfinished, onBufferGrown);
    ChannelPipeline handlers = Internals.channelOf(connection).pipeline();
    handlers.replace(HttpRequestDecoder.class, NAME, decoder);
    handlers.addAfter(NAME, null, new CompactBodies());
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
    CountingDecoder decoder = of(connection);
    return decoder == null ? 0 : decoder.buffer;
  }

  /** Tells of the connection's unfinished request, unless the end of a read is about to. */
  static void reportAgain(HttpConnection connection) {
    CountingDecoder decoder = of(connection);
    if (decoder != null && !decoder.reading) {
      decoder.report(Internals.channelOf(connection));
    }
  }

  /** Null once it has closed. */
  private static @Nullable CountingDecoder of(HttpConnection connection) {
    return Internals.channelOf(connection).pipeline().get(CountingDecoder.class);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
    reading = true;
    try {
      super.channelRead(context, bytes);
    } finally {
      reading = false;
    }
    report(context.channel());
  }

  private void report(Channel channel) {
    if (channel.isOpen()) {
      long unparsed = actualReadableBytes() == 0 ? 0 : internalBuffer().capacity();
      onUnfinished.accept(
          unparsed + Stalls.sizeOfHead(text, headers) + (inBody ? excess : 0), inBody);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) throws Exception {
    onUnfinished.accept(0, false);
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
        growBufferFor(text);
        excess = Stalls.excessOf(text, headers);
      } else if (message instanceof HttpContent part
          && growBufferFor(text - part.content().readableBytes())) {
        onBufferGrown.run();
      }
      text = 0;
      headers = 0;
      inBody = !(message instanceof LastHttpContent);
      if (!inBody) {
        onUnfinished.accept(0, false);
      }
    }
  }

  private boolean growBufferFor(int lines) {
    int before = buffer;
    buffer = Math.max(before, Math.min(HEADER_BYTES, 2 * Integer.highestOneBit(lines)));
    return buffer > before;
  }

  @Override
  protected AsciiString splitHeaderName(byte[] line, int start, int length) {
    headers++;
    return super.splitHeaderName(line, start, length);
  }
}
