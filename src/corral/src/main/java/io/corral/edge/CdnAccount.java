package io.corral.edge;

import io.corral.impl.config.Secrets;
import io.vertx.core.json.JsonObject;
import java.time.Duration;

/**
 * Where a CDN's API is, and who calls it.
 *
 * @param callsPerMinute 0 to go as fast as the API allows
 */
record CdnAccount(String url, String idName, String id, String token, int callsPerMinute) {
  Duration interval() {
    return callsPerMinute == 0 ? Duration.ZERO : Duration.ofMinutes(1).dividedBy(callsPerMinute);
  }

  JsonObject toJson(String type) {
    JsonObject json = JsonObject.of("type", type, "url", url, idName, id, "token", Secrets.MASK);
    return callsPerMinute == 0 ? json : json.put("callsPerMinute", callsPerMinute);
  }

  @Override
  public String toString() {
    return idName + " " + id;
  }
}
