package io.corral.edge;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.pointer.JsonPointer;
import java.time.Duration;
import java.util.List;

/** A Cloudflare zone, purged by cache tag. It calls a soft purge an invalidation. */
record Cloudflare(CdnAccount account) implements Edge.Purgeable {
  static final String API = "https://api.cloudflare.com";

  private static final JsonPointer FIRST_ERROR = JsonPointer.from("/errors/0/code");
  private static final int RATE_LIMIT = 1134;

  @Override
  public String type() {
    return "cloudflare";
  }

  @Override
  public String name() {
    return "cloudflare " + account.id();
  }

  @Override
  public void describe(EdgeResponse response) {
    response.header("CDN-Cache-Control", response.lifetimes());
    response.header("Cache-Tag", String.join(",", response.tags()));
  }

  @Override
  public int maxHeaderBytes() {
    return 16_000;
  }

  @Override
  public int tagsPerPurge() {
    return 100;
  }

  @Override
  public Duration purgeInterval() {
    return account.interval();
  }

  @Override
  public Future<?> purge(HttpClient client, List<String> tags, boolean soft) {
    String zone = account.url() + "/client/v4/zones/" + account.id();
    return new PurgeCall(HttpMethod.POST, zone + (soft ? "/invalidate_cache" : "/purge_cache"))
        .header("Authorization", "Bearer " + account.token())
        .send(client, JsonObject.of("tags", new JsonArray(tags)))
        .compose(Cloudflare::outcomeOf);
  }

  @Override
  public JsonObject toJson() {
    return account.toJson(type());
  }

  /** A 200 is no proof: the body says whether it purged. */
  private static Future<Void> outcomeOf(Buffer body) {
    JsonObject answer;
    try {
      answer = new JsonObject(body);
    } catch (DecodeException notJson) {
      return failedFuture("its answer is not JSON");
    }
    if (answer.getValue("success") instanceof Boolean success && success) {
      return succeededFuture();
    }
    return FIRST_ERROR.queryJson(answer) instanceof Integer code && code == RATE_LIMIT
        ? failedFuture(new Edge.Throttled(Duration.ZERO))
        : failedFuture("it did not answer success: true");
  }
}
