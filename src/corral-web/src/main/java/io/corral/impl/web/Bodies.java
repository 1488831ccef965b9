package io.corral.impl.web;

import static io.corral.impl.web.Routing.badRequest;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Receives request bodies, within a limit for each and one for all together. The router's body
 * handler has only the first, and takes the JSON of a plain {@code curl -d} for a form.
 */
final class Bodies {
  /** 100,000 keys of 1,024 bytes take 98MB. */
  private static final int MOST_BYTES = (int) (128 * Sizes.MB);

  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  /** One growing buffer would be copied again and again, on the event loop. */
  private static final int BLOCK_BYTES = (int) (64 * Sizes.KB);

  private static final Pattern MEDIA_TYPE = Pattern.compile("[!-~][\\t -~]{0,1023}");

  /** Parsing needs about twice the body's size again, so bodies get a quarter of the heap. */
  private static final int ROOM =
      (int) Math.min(2L * MOST_BYTES, Runtime.getRuntime().maxMemory() / 4);

  /** For all routers, since they share the heap. */
  static final Bodies SHARED = new Bodies(Math.min(MOST_BYTES, ROOM), ROOM);

  private final int limit;
  private final Semaphore room;

  Bodies(int limit, int room) {
    this.limit = limit;
    this.room = new Semaphore(room);
  }

  /** Gives the body to {@code use} on a worker, and counts it as held until that has ended. */
  <T> Future<T> read(RoutingContext context, Function<InputStream, Future<T>> use) {
    Vertx vertx = context.vertx();
    HttpServerRequest request = context.request();
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (length != null && Long.parseLong(length) > limit) {
      return Future.failedFuture(tooLarge());
    }
    Upload upload = new Upload();
    long timer = vertx.setTimer(TIMEOUT.toMillis(), id -> upload.fail(late()));
    if (request.isEnded()) {
      upload.takeOver(context);
    } else {
      upload.receive(request);
    }
    return upload
        .received
        .future()
        .andThen(ended -> vertx.cancelTimer(timer))
        .compose(whole -> vertx.executeBlocking(() -> use.apply(upload.stream()), false))
        .compose(used -> used)
        .andThen(ended -> upload.release());
  }

  /** Like {@link #read}, for a body that is a value of its {@code Content-Type}. */
  <T> Future<T> readContent(RoutingContext context, BiFunction<String, byte[], Future<T>> use) {
    HttpServerRequest request = context.request();
    String type =
        Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_TYPE), MediaTypes.BINARY);
    if (!MEDIA_TYPE.matcher(type).matches()) {
      throw badRequest("Content-Type is " + Text.quote(type) + "; give the value's media type");
    }
    if (request.headers().contains(HttpHeaders.CONTENT_ENCODING)) {
      throw badRequest("the body has a Content-Encoding; send the value as it is");
    }
    return read(
        context,
        body -> {
          try {
            return use.apply(type, body.readAllBytes());
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  static boolean isIn(HttpServerRequest request) {
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    return request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
        || (length != null && !length.equals("0"));
  }

  private CorralException tooLarge() {
    return new CorralException(
        ErrorCode.TOO_LARGE, "the body is larger than the limit of " + Sizes.format(limit));
  }

  private static CorralException late() {
    return badRequest("the body did not arrive in " + Durations.format(TIMEOUT));
  }

  private final class Upload {
    final Promise<Void> received = Promise.promise();
    private final List<InputStream> blocks = new ArrayList<>();
    private Buffer block = Buffer.buffer();
    private int size;

    /** The rest of a refused body is dropped, so that its sender gets to read the answer. */
    void add(Buffer chunk) {
      if (received.future().isComplete()) {
        return;
      }
      if (chunk.length() > limit - size) {
        fail(tooLarge());
      } else if (!room.tryAcquire(chunk.length())) {
        fail(new CorralException(ErrorCode.OVERLOADED, "too many large bodies at once; try again"));
      } else {
        size += chunk.length();
        if (block.appendBuffer(chunk).length() >= BLOCK_BYTES) {
          endBlock();
        }
      }
    }

    void receive(HttpServerRequest request) {
      request
          .handler(this::add)
          .endHandler(end -> received.tryComplete())
          .exceptionHandler(broken -> fail(badRequest("the body broke off")))
          .resume();
      if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
        request.response().writeContinue();
      }
    }

    /** A handler of the application's has read it. If that kept nothing, the value is not empty. */
    void takeOver(RoutingContext context) {
      if (!context.body().isEmpty()) {
        add(context.body().buffer());
      } else if (isIn(context.request())) {
        received.tryFail(
            new IllegalStateException(
                "an earlier handler has dropped the body; mount CorralAdmin before it"));
      }
      received.tryComplete();
    }

    void fail(CorralException failure) {
      received.tryFail(failure);
    }

    InputStream stream() {
      endBlock();
      return new SequenceInputStream(Collections.enumeration(blocks));
    }

    void release() {
      blocks.clear();
      room.release(size);
    }

    private void endBlock() {
      blocks.add(new ByteArrayInputStream(block.getBytes()));
      block = Buffer.buffer();
    }
  }
}
