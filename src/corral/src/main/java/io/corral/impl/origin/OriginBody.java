package io.corral.impl.origin;

import io.corral.impl.request.Blocks;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Receives an origin's body, and pauses the connection while there is no room for it. Use it on its
 * context.
 */
final class OriginBody {
  private static final Pattern LENGTH = Pattern.compile("\\d{1,18}");

  private final HttpClientResponse response;
  private final BodyRoom room;
  private final Promise<byte[]> whole = Promise.promise();
  private final Blocks blocks = new Blocks();

  private OriginBody(HttpClientResponse response, BodyRoom room) {
    this.response = response;
    this.room = room;
  }

  static Future<byte[]> read(HttpClientResponse response, BodyRoom room) {
    OriginBody body = new OriginBody(response, room);
    response
        .exceptionHandler(body.whole::tryFail)
        .endHandler(end -> body.finish())
        .handler(body::add);
    Long length = announcedLength(response);
    if (length != null) {
      body.admit(length, room::expect);
    }
    return body.whole.future().andThen(ended -> body.blocks.clear());
  }

  private static @Nullable Long announcedLength(HttpClientResponse response) {
    String length = response.getHeader(HttpHeaders.CONTENT_LENGTH);
    return response.statusCode() != 304 && length != null && LENGTH.matcher(length).matches()
        ? Long.valueOf(length)
        : null;
  }

  private void add(Buffer chunk) {
    if (!whole.future().isComplete()) {
      blocks.add(chunk.getBytes());
      admit(blocks.size(), room::grow);
    }
  }

  private void admit(long bytes, LongFunction<Future<Void>> makeRoom) {
    if (bytes > room.limit()) {
      whole.tryFail("the origin sent more than " + room.describeLimit());
      return;
    }
    Future<Void> made = makeRoom.apply(bytes);
    if (!made.succeeded()) {
      response.pause();
      made.onFailure(whole::tryFail).onSuccess(turn -> response.resume());
    }
  }

  private void finish() {
    if (!whole.future().isComplete()) {
      whole.complete(blocks.takeWhole());
    }
  }
}
