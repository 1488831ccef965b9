package io.corral.cluster.http;

import io.vertx.core.json.JsonObject;

/** What the origin holds for a key. Each edit raises the revision. */
public record Product(String key, int revision) {

  public JsonObject toJson() {
    return JsonObject.mapFrom(this);
  }
}
