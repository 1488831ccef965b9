package io.corral.edge;

import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;

/** A Fastly service, purged by surrogate key. */
record Fastly(CdnAccount account) implements Edge.Purgeable {
  static final String API = "https://api.fastly.com";

  @Override
  public String type() {
    return "fastly";
  }

  @Override
  public String name() {
    return "fastly " + account.id();
  }

  @Override
  public void describe(EdgeResponse response) {
    response.header("Surrogate-Control", response.lifetimes());
    response.header("Surrogate-Key", String.join(" ", response.tags()));
  }

  @Override
  public int maxHeaderBytes() {
    return 16_384;
  }

  @Override
  public int tagsPerPurge() {
    return 256;
  }

  @Override
  public Duration purgeInterval() {
    return account.interval();
  }

  @Override
  public Future<?> purge(HttpClient client, List<String> tags, boolean soft) {
    PurgeCall call =
        new PurgeCall(HttpMethod.POST, account.url() + "/service/" + account.id() + "/purge")
            .header("Fastly-Key", account.token());
    return (soft ? call.header("Fastly-Soft-Purge", "1") : call)
        .send(client, JsonObject.of("surrogate_keys", new JsonArray(tags)));
  }

  @Override
  public JsonObject toJson() {
    return account.toJson(type());
  }
}
