package io.corral.impl.findings;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.IntStream;

/** Reads a node's JSON. */
public final class Replies {
  private Replies() {}

  /** An array of objects. */
  public static List<JsonObject> objects(JsonObject reply, String name) {
    JsonArray array = reply.getJsonArray(name);
    return IntStream.range(0, array.size()).mapToObj(array::getJsonObject).toList();
  }

  public static long ageOf(JsonObject aged) {
    return aged.getLong("ageMs");
  }
}
