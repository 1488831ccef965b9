package io.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.vertx.core.json.JsonObject;

/** Reads the status of a node. */
public final class Status {
  private Status() {}

  public static JsonObject of(Corral node) {
    return Await.result(node.status());
  }

  /** The part about the cache {@code product}. */
  public static JsonObject cache(Corral node) {
    return of(node).getJsonObject("caches").getJsonObject("product");
  }

  public static long count(Corral node, String event) {
    return cache(node).getJsonObject("counts").getLong(event);
  }

  public static long redisErrors(Corral node, String kind) {
    return of(node).getJsonObject("redisErrors").getLong(kind);
  }

  public static long position(Corral node) {
    return of(node).getJsonObject("log").getLong("position");
  }

  public static void awaitLease(Corral node, boolean held) {
    Await.until(
        () -> assertThat(of(node).getJsonObject("lease").getBoolean("held")).isEqualTo(held));
  }
}
