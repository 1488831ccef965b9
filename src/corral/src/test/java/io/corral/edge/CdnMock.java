package io.corral.edge;

import io.corral.testing.Await;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The purge APIs of Fastly and Cloudflare, as their docs describe them. */
final class CdnMock {
  static final String TOKEN = "s3cret-token";

  /** A purge that was accepted. */
  record Purge(String cdn, List<String> tags, boolean soft) {}

  private final List<Purge> purges = new CopyOnWriteArrayList<>();
  private final Queue<Consumer<HttpServerResponse>> troubles = new ConcurrentLinkedQueue<>();
  private final int port;
  private volatile boolean down;

  CdnMock(Vertx vertx) {
    port =
        Await.result(
                vertx
                    .createHttpServer()
                    .requestHandler(
                        request -> request.body().onSuccess(body -> serve(request, body)))
                    .listen(0, "127.0.0.1"))
            .actualPort();
  }

  Edge fastly() {
    return edge("fastly", "serviceId", "service1");
  }

  Edge cloudflare() {
    return edge("cloudflare", "zoneId", "zone1");
  }

  List<Purge> purges(String cdn) {
    return purges.stream().filter(purge -> purge.cdn.equals(cdn)).toList();
  }

  long timesPurged(String cdn, String tag) {
    return purges(cdn).stream().filter(purge -> purge.tags.contains(tag)).count();
  }

  /** The next call that is in order gets this answer. */
  void answerOnce(Consumer<HttpServerResponse> trouble) {
    troubles.add(trouble);
  }

  void setDown(boolean down) {
    this.down = down;
  }

  private Edge edge(String type, String idName, String id) {
    return Edge.fromJson(
        JsonObject.of("type", type, idName, id, "token", TOKEN, "url", "http://127.0.0.1:" + port));
  }

  private void serve(HttpServerRequest request, Buffer body) {
    boolean fastly = request.path().equals("/service/service1/purge");
    boolean invalidation = request.path().equals("/client/v4/zones/zone1/invalidate_cache");
    JsonArray tags = body.toJsonObject().getJsonArray(fastly ? "surrogate_keys" : "tags");
    boolean authorised =
        fastly
            ? TOKEN.equals(request.getHeader("Fastly-Key"))
            : ("Bearer " + TOKEN).equals(request.getHeader("Authorization"));
    boolean wellFormed =
        request.method().equals(HttpMethod.POST)
            && (fastly
                || invalidation
                || request.path().equals("/client/v4/zones/zone1/purge_cache"))
            && "application/json".equals(request.getHeader("Content-Type"))
            && !tags.isEmpty()
            && tags.size() <= (fastly ? 256 : 100);
    if (down || !authorised || !wellFormed) {
      request
          .response()
          .setStatusCode(down ? 503 : authorised ? 400 : 403)
          .end("you sent " + TOKEN);
    } else if (!troubles.isEmpty()) {
      troubles.remove().accept(request.response());
    } else {
      purges.add(
          new Purge(
              fastly ? "fastly" : "cloudflare",
              tags.stream().map(String.class::cast).toList(),
              invalidation || "1".equals(request.getHeader("Fastly-Soft-Purge"))));
      request.response().end(fastly ? "{}" : "{\"success\": true, \"errors\": []}");
    }
  }
}
