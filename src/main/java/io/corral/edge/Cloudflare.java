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
import java.time.Duration;
import java.util.List;

/** A Cloudflare zone, purged by cache tag. It has no soft purge. */
record Cloudflare(CdnAccount account) implements Edge.Purgeable {
  static final String API = "https://api.cloudflare.com";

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
    return new PurgeCall(
            HttpMethod.POST, account.url() + "/client/v4/zones/" + account.id() + "/purge_cache")
        .header("Authorization", "Bearer " + account.token())
        .send(client, JsonObject.of("tags", new JsonArray(tags)))
        .compose(
            body ->
                isSuccess(body)
                    ? succeededFuture()
                    : failedFuture("it did not answer success: true"));
  }

  @Override
  public JsonObject toJson() {
    return account.toJson(type());
  }

  private static boolean isSuccess(Buffer body) {
    try {
      return new JsonObject(body).getValue("success") instanceof Boolean success && success;
    } catch (DecodeException notJson) {
      return false;
    }
  }
}
