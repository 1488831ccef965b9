package io.corral.impl.web;

import static io.corral.impl.web.Routing.badRequest;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.codec.ParsedSize;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.http.Stalls;
import io.corral.impl.request.Blocks;
import io.corral.impl.request.JsonBody;
import io.corral.spi.Reservation;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Enumeration;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Receives one request's body, within the node's memory budget. The router's body handler knows no
 * budget, and takes the JSON of a plain {@code curl -d} for a form.
 */
final class Upload {
  /** 100,000 keys of 1,024 bytes take 98MB. */
  private static final long MOST_BYTES = 128 * Sizes.MB;

  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private static final Pattern MEDIA_TYPE = Pattern.compile("[!-~][\\t -~]{0,1023}");

  private final RoutingContext context;
  private final Reservation room;
  private final int copies;
  private final long limit;
  private final Promise<Void> received = Promise.promise();
  private final Blocks blocks = new Blocks();

  private Upload(RoutingContext context, Reservation room, int copies) {
    this.context = context;
    this.room = room;
    this.copies = copies;
    // Its own request holds some of the same room.
    this.limit =
        Math.min(MOST_BYTES, (room.limit() - 2L * Stalls.costOf(context.request())) / copies);
  }

  /**
   * Parses the body, and gives it to {@code use} on a worker. The example is for a caller's
   * mistake.
   */
  static <T> Future<T> ofJson(
      RoutingContext context,
      Reservation room,
      String example,
      Function<JsonObject, Future<T>> use) {
    Upload upload = new Upload(context, room, 1);
    return upload.read(() -> JsonBody.parse(upload.toParse(), example), use);
  }

  /** The same, for a body that is a value of its {@code Content-Type}. */
  static <T> Future<T> ofValue(
      RoutingContext context, Reservation room, BiFunction<String, byte[], Future<T>> use) {
    HttpServerRequest request = context.request();
    String type =
        Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_TYPE), MediaTypes.BINARY);
    if (!MEDIA_TYPE.matcher(type).matches()) {
      throw badRequest("Content-Type is " + Text.quote(type) + "; give the value's media type");
    }
    if (request.headers().contains(HttpHeaders.CONTENT_ENCODING)) {
      throw badRequest("the body has a Content-Encoding; send the value as it is");
    }
    // A value needs this room when it is written, so its body may as well be refused without it.
    Upload upload = new Upload(context, room, Limits.COPIES_OF_A_WRITE);
    return upload.read(upload.blocks::takeWhole, bytes -> use.apply(type, bytes));
  }

  static boolean isIn(HttpServerRequest request) {
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    return request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
        || (length != null && !length.equals("0"));
  }

  private <B, T> Future<T> read(Supplier<B> assemble, Function<B, Future<T>> use) {
    Vertx vertx = context.vertx();
    long timer = vertx.setTimer(TIMEOUT.toMillis(), id -> received.tryFail(late()));
    receive();
    return received
        .future()
        .andThen(ended -> vertx.cancelTimer(timer))
        .compose(
            whole ->
                vertx.executeBlocking(
                    () -> {
                      B body = assemble.get();
                      // From here on, the call itself is charged for what it keeps.
                      room.close();
                      return use.apply(body);
                    },
                    false))
        .compose(used -> used)
        .andThen(
            ended -> {
              blocks.clear();
              room.close();
            });
  }

  private void receive() {
    HttpServerRequest request = context.request();
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    // Only what has arrived is held, or a client could take the room by promising a body.
    if (length != null && tryHold(Long.parseLong(length))) {
      room.resize(0);
    }
    if (request.isEnded()) {
      takeOver();
      return;
    }
    request
        .handler(this::add)
        .endHandler(end -> received.tryComplete())
        .exceptionHandler(broken -> received.tryFail(badRequest("the body broke off")))
        .resume();
    if (!received.future().isComplete()
        && request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
      request.response().writeContinue();
    }
  }

  /** A handler of the application's has read it. If that kept nothing, the value is not empty. */
  private void takeOver() {
    if (!context.body().isEmpty()) {
      add(context.body().buffer());
    } else if (context.request().bytesRead() > 0) {
      received.tryFail(
          new IllegalStateException(
              "an earlier handler has dropped the body; mount CorralAdmin before it"));
    }
    received.tryComplete();
  }

  /** The rest of a refused body is dropped, so that its sender gets to read the answer. */
  private void add(Buffer chunk) {
    if (!received.future().isComplete() && tryHold((long) blocks.size() + chunk.length())) {
      blocks.add(chunk.getBytes());
    }
  }

  private boolean tryHold(long bytes) {
    try {
      if (bytes > limit) {
        throw new CorralException(
            ErrorCode.TOO_LARGE,
            "the body is larger than the limit of "
                + Sizes.about(limit)
                + (limit < MOST_BYTES ? ", which the node's maxMemory sets" : ""));
      }
      room.resize(copies * bytes);
      return true;
    } catch (CorralException refusal) {
      received.tryFail(refusal);
      return false;
    }
  }

  /** Makes room for the parsed body. Each block is let go once it has been read. */
  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
  private InputStream toParse() {
    ParsedSize parsed = new ParsedSize();
    Queue<byte[]> unread = blocks.take();
    unread.forEach(parsed::add);
    room.resize(parsed.bytes());
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          @Override
          public boolean hasMoreElements() {
            return !unread.isEmpty();
          }

          @Override
          public InputStream nextElement() {
            return new ByteArrayInputStream(unread.remove());
          }
        });
  }

  private static CorralException late() {
    return badRequest("the body did not arrive in " + Durations.format(TIMEOUT));
  }
}
