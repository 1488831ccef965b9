package io.corral.node;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.value.Content;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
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

  private final int limit;
  private final Semaphore room;

  /** Parsing needs about twice the body's size again, so bodies get a quarter of the heap. */
  static Bodies forThisHeap() {
    int room = (int) Math.min(2L * MOST_BYTES, Runtime.getRuntime().maxMemory() / 4);
    return new Bodies(Math.min(MOST_BYTES, room), room);
  }

  Bodies(int limit, int room) {
    this.limit = limit;
    this.room = new Semaphore(room);
  }

  /** Gives the body to {@code use} on a worker, and counts it as held until that has ended. */
  <T> Future<T> read(Vertx vertx, HttpServerRequest request, Function<InputStream, Future<T>> use) {
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (length != null && Long.parseLong(length) > limit) {
      return Future.failedFuture(tooLarge());
    }
    Upload upload = new Upload();
    long timer = vertx.setTimer(TIMEOUT.toMillis(), id -> upload.fail(late()));
    request
        .handler(upload::add)
        .endHandler(end -> upload.received.tryComplete())
        .exceptionHandler(broken -> upload.fail(badRequest("the body broke off")));
    if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
      request.response().writeContinue();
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
  <T> Future<T> readContent(
      Vertx vertx, HttpServerRequest request, Function<Content, Future<T>> use) {
    String type =
        Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_TYPE), MediaTypes.BINARY);
    if (!MEDIA_TYPE.matcher(type).matches()) {
      throw badRequest("Content-Type is " + Text.quote(type) + "; give the value's media type");
    }
    if (request.headers().contains(HttpHeaders.CONTENT_ENCODING)) {
      throw badRequest("the body has a Content-Encoding; send the value as it is");
    }
    return read(
        vertx,
        request,
        body -> {
          try {
            return use.apply(new Content(type, body.readAllBytes()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private CorralException tooLarge() {
    return new CorralException(
        ErrorCode.TOO_LARGE, "the body is larger than the limit of " + Sizes.format(limit));
  }

  private static CorralException late() {
    return badRequest("the body did not arrive in " + Durations.format(TIMEOUT));
  }

  private static CorralException badRequest(String message) {
    return new CorralException(ErrorCode.BAD_REQUEST, message);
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
