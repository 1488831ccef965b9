package io.corral.impl.client;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.corral.impl.vertx.Internals;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.CombinedChannelDuplexHandler;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.AttributeKey;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.http.HttpConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lets Vert.x see exactly one whole answer for each request, or a failure (RFC 9112, 6.3, 8 and 9).
 *
 * <p>HTTP/1.1 ties an answer to its request by order alone, so a single surplus answer gives every
 * later request that of the one before. Vert.x takes most 1xx for the final answer, and cannot see
 * bytes that are left over. Its public API reaches neither, so this takes the place of its decoder.
 * Use it on the connection's event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Vert.x hears of a close from the channel.
public final class AnswerDecoder extends HttpResponseDecoder {
  private static final AttributeKey<AnswerDecoder> KEY =
      AttributeKey.valueOf(AnswerDecoder.class, "decoder");
  private static final String VERSION_PREFIX = "HTTP/";
  private static final Pattern VERSION = Pattern.compile("HTTP/1\\.\\d");
  private static final Pattern STATUS = Pattern.compile("[1-9]\\d\\d");

  /** How the body of an answer ends. */
  private enum Framing {
    NO_BODY,
    LENGTH,
    CHUNKS,
    CLOSE
  }

  private final boolean tls;

  /** That of the request which waits for its answer. */
  private @Nullable HttpMethod method;

  /** The final answer that is being read. */
  private @Nullable HttpResponse answer;

  private Framing framing = Framing.NO_BODY;
  private boolean kept;
  private boolean begun;
  private boolean lastAnswer;
  private boolean closeNotified;

  /** Nothing more is believed, not even that the connection's end is the body's. */
  private boolean spent;

  private AnswerDecoder(int mostHeaderBytes, boolean tls) {
    super(
        new HttpDecoderConfig()
            .setMaxInitialLineLength(mostHeaderBytes)
            .setMaxHeaderSize(mostHeaderBytes)
            .setAllowDuplicateContentLengths(true));
    this.tls = tls;
  }

  /** Call it before the connection's first request. */
  static void install(HttpConnection connection, int mostHeaderBytes) {
    Channel channel = Internals.channelOf(connection);
    AnswerDecoder decoder =
        new AnswerDecoder(mostHeaderBytes, channel.pipeline().get(SslHandler.class) != null);
    channel.attr(KEY).set(decoder);
    if (channel.isActive()) {
      channel
          .pipeline()
          .replace(
              HttpClientCodec.class,
              "codec",
              new CombinedChannelDuplexHandler<>(decoder, decoder.new SentRequests()));
    }
  }

  /**
   * Whether a request that has just failed may have done so only because its connection had been
   * used before. A server may close such a connection at any time, also as a request is on its way.
   */
  public static boolean wasStale(HttpConnection connection) {
    AnswerDecoder decoder = requireNonNull(Internals.channelOf(connection).attr(KEY).get());
    return decoder.kept && !decoder.begun;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    if (method == null && hasMore(in)) {
      spent = true;
      context.close();
    }
    if (!spent && method != null) {
      List<Object> parts = new ArrayList<>(2);
      super.decode(context, in, parts);
      parts.forEach(part -> pass((HttpObject) part, in, out));
    }
    if (spent) {
      in.skipBytes(in.readableBytes());
    }
  }

  /** The connection has ended. */
  @Override
  protected void decodeLast(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (spent || !begun) {
      return;
    }
    if (answer == null || framing != Framing.CLOSE) {
      fail("broke off", out);
    } else if (tls && !closeNotified) {
      fail("may be cut: it has no Content-Length, and TLS ended without close_notify", out);
    } else {
      answer.headers().set(CONNECTION, "close");
      out.add(LastHttpContent.EMPTY_LAST_CONTENT);
    }
  }

  @Override
  protected HttpMessage createMessage(String[] statusLine) {
    if (!VERSION.matcher(statusLine[0]).matches() || !STATUS.matcher(statusLine[1]).matches()) {
      throw new IllegalArgumentException("not a status line");
    }
    begun = true;
    // A later minor version is read as the latest that is known (RFC 9110, 2.5).
    String version = statusLine[0].equals("HTTP/1.0") ? "HTTP/1.0" : "HTTP/1.1";
    return super.createMessage(new String[] {version, statusLine[1], statusLine[2]});
  }

  /** Netty asks this once it has the headers, and before it removes any. */
  @Override
  protected boolean isContentAlwaysEmpty(HttpMessage head) {
    HttpHeaders headers = head.headers();
    if (HttpMethod.HEAD.equals(method) || super.isContentAlwaysEmpty(head)) {
      framing = Framing.NO_BODY;
      // A careless server sends the body that it announces, and that may arrive late.
      lastAnswer |=
          headers.contains(TRANSFER_ENCODING) || !headers.get(CONTENT_LENGTH, "0").equals("0");
    } else if (headers.containsValue(TRANSFER_ENCODING, "chunked", true)) {
      framing = Framing.CHUNKS;
    } else {
      framing = headers.contains(CONTENT_LENGTH) ? Framing.LENGTH : Framing.CLOSE;
    }
    return framing == Framing.NO_BODY;
  }

  /** Hands on the parts of a final answer, until one is at fault. */
  private void pass(HttpObject part, ByteBuf rest, List<Object> out) {
    boolean interim =
        part instanceof HttpResponse head ? head.status().code() < 200 : answer == null;
    boolean ignored = spent;
    String fault = ignored ? null : faultOf(part, rest);
    if (fault != null) {
      fail(fault, out);
    }
    if (ignored || interim || fault != null) {
      ReferenceCountUtil.release(part);
    } else {
      out.add(part);
    }
  }

  private @Nullable String faultOf(HttpObject part, ByteBuf rest) {
    if (part.decoderResult().isFailure()) {
      // Netty's own message would quote the answer, which may repeat a URL or a token.
      return part.decoderResult().cause() instanceof TooLongHttpHeaderException
          ? "has headers that are too large"
          : "is not well-formed HTTP";
    }
    if (part instanceof HttpResponse head) {
      return begin(head);
    }
    return part instanceof LastHttpContent && answer != null ? end(answer, rest) : null;
  }

  /** Returns what is wrong with an answer's head, if anything. */
  private @Nullable String begin(HttpResponse head) {
    int status = head.status().code();
    if (status < 200) {
      return status == 101 ? "switches to another protocol, unasked" : null;
    }
    answer = head;
    boolean closes = HeaderValues.list(head.headers().getAll(CONNECTION)).contains("close");
    lastAnswer |= closes;
    if (status == 408 && closes && kept) {
      return disown("is a 408 for an idle connection");
    }
    List<String> codings = HeaderValues.list(head.headers().getAll(TRANSFER_ENCODING));
    boolean ambiguous =
        head.protocolVersion().equals(HttpVersion.HTTP_1_0)
            || framing == Framing.LENGTH
            || (framing == Framing.CHUNKS && codings.indexOf("chunked") != codings.size() - 1);
    return framing != Framing.NO_BODY && !codings.isEmpty() && ambiguous
        ? "has a Transfer-Encoding that leaves its end in doubt"
        : null;
  }

  /** Returns what is wrong with an answer that has ended before {@code rest}, if anything. */
  private @Nullable String end(HttpResponse ended, ByteBuf rest) {
    if (hasMore(rest)) {
      int compared = Math.min(rest.readableBytes(), VERSION_PREFIX.length());
      boolean another =
          VERSION_PREFIX.equals(rest.toString(rest.readerIndex(), compared, US_ASCII));
      if (another && kept) {
        // Of the two, the first may be a surplus answer to the request before.
        return disown("is followed by another");
      }
      if (!another && framing == Framing.LENGTH) {
        return "is longer than its Content-Length";
      }
      lastAnswer = true;
    }
    if (lastAnswer) {
      // Vert.x reads this header when the body ends, and then lends the connection to nobody.
      ended.headers().set(CONNECTION, "close");
    }
    spent = lastAnswer;
    kept = true;
    begun = false;
    method = null;
    answer = null;
    return null;
  }

  /** What was read may not have been meant for this request at all. */
  private String disown(String fault) {
    begun = false;
    return fault;
  }

  private void fail(String fault, List<Object> out) {
    spent = true;
    LastHttpContent failure = new DefaultLastHttpContent();
    failure.setDecoderResult(DecoderResult.failure(new MalformedAnswers.Fault(fault)));
    out.add(failure);
  }

  /** Skips the empty lines that may follow an answer. */
  private static boolean hasMore(ByteBuf in) {
    int first = in.forEachByte(next -> next == '\r' || next == '\n');
    in.readerIndex(first < 0 ? in.writerIndex() : first);
    return first >= 0;
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
    if (event instanceof SslCloseCompletionEvent closure && closure.isSuccess()) {
      closeNotified = true;
      // The server may wait for this side's before it closes the socket.
      context.close();
    }
    super.userEventTriggered(context, event);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    spent = true;
    context.fireExceptionCaught(failure);
  }

  /** Tells the decoder what this side does. */
  private final class SentRequests extends HttpRequestEncoder {
    @Override
    public void write(ChannelHandlerContext context, Object part, ChannelPromise written)
        throws Exception {
      if (part instanceof HttpRequest request) {
        method = request.method();
      }
      super.write(context, part, written);
    }

    @Override
    public void close(ChannelHandlerContext context, ChannelPromise closed) throws Exception {
      spent = true;
      super.close(context, closed);
    }
  }
}
