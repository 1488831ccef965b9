package io.corral.impl.origin;

import io.corral.impl.config.Sizes;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Receives an origin's body, and pauses the connection while there is no room for it. Use it on its
 * context.
 */
final class OriginBody {
  private final HttpClientResponse response;
  private final BodyRoom room;
  private final Promise<byte[]> whole = Promise.promise();

  /** One growing array would be copied again and again. */
  private final List<Buffer> chunks = new ArrayList<>();

  private int size;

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
    return body.whole.future().andThen(ended -> body.chunks.clear());
  }

  private static @Nullable Long announcedLength(HttpClientResponse response) {
    String length = response.getHeader(HttpHeaders.CONTENT_LENGTH);
    return response.statusCode() != 304 && length != null && length.matches("\\d{1,18}")
        ? Long.valueOf(length)
        : null;
  }

  private void add(Buffer chunk) {
    if (!whole.future().isComplete()) {
      // Each buffer costs more than a few bytes do.
      Buffer last = chunks.isEmpty() ? null : chunks.get(chunks.size() - 1);
      if (last != null && last.length() < 4 * Sizes.KB) {
        last.appendBuffer(chunk);
      } else {
        chunks.add(Buffer.buffer(chunk.length()).appendBuffer(chunk));
      }
      size += chunk.length();
      admit(size, room::grow);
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
    if (whole.future().isComplete()) {
      return;
    }
    byte[] bytes = new byte[size];
    int at = 0;
    for (Buffer chunk : chunks) {
      chunk.getBytes(bytes, at);
      at += chunk.length();
    }
    whole.complete(bytes);
  }
}
