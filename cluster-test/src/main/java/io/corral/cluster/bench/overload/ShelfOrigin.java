package io.corral.cluster.bench.overload;

import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPOutputStream;

/** The origin in the driver's JVM, at {@code /SHELF/key}. */
final class ShelfOrigin {
  static final String TEXT = "text/plain; charset=utf-8";

  private static final int GZIP_MEGABYTES = 300;

  private final Vertx vertx;
  private final Books books;
  private final Map<String, Integer> versions = new ConcurrentHashMap<>();
  private final Buffer gzip = gzip();
  private final Buffer piece = Buffer.buffer(new byte[65_536]);
  private final int port = Ports.free();

  ShelfOrigin(Vertx vertx, Books books) {
    this.vertx = vertx;
    this.books = books;
    Wait.result(vertx.createHttpServer().requestHandler(this::serve).listen(port, Ports.LOOPBACK));
  }

  int port() {
    return port;
  }

  /** Returns the key's new version. */
  int edit(String key) {
    return versions.merge(key, 1, Integer::sum);
  }

  private void serve(HttpServerRequest request) {
    String[] path = request.path().split("/", -1);
    Shelf shelf = Shelf.valueOf(path[1]);
    String key = path[2];
    HttpServerResponse response = request.response().putHeader("Content-Type", TEXT);
    if (request.method().equals(HttpMethod.PUT)) {
      Value value = new Value(shelf, key);
      request
          .handler(value::add)
          .end()
          .map(ended -> value.version())
          .onSuccess(right -> books.onWrite(key))
          .onComplete(ended -> response.setStatusCode(ended.succeeded() ? 204 : 422).end());
      return;
    }
    books.onLoad(key);
    int version = versions.getOrDefault(key, 0);
    switch (shelf) {
      case GZIP -> response.putHeader("Content-Encoding", "gzip").end(gzip);
      case ENDLESS -> pour(response.setChunked(true));
      default ->
          shelf
              .delay(vertx)
              .onSuccess(due -> response.end(Buffer.buffer(Value.bytes(shelf, key, version))));
    }
  }

  private void pour(HttpServerResponse response) {
    response.write(piece).onSuccess(sent -> vertx.runOnContext(next -> pour(response)));
  }

  private static Buffer gzip() {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    byte[] megabyte = new byte[1_000_000];
    try (OutputStream out = new GZIPOutputStream(packed)) {
      for (int i = 0; i < GZIP_MEGABYTES; i++) {
        out.write(megabyte);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Buffer.buffer(packed.toByteArray());
  }
}
