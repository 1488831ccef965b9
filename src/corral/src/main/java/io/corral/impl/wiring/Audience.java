package io.corral.impl.wiring;

import io.vertx.core.json.JsonObject;

/** Who gets a report, which decides whether it shows the caches that stay off the event bus. */
enum Audience {
  /** A caller in Java or over HTTP. */
  OPERATOR,
  /** A caller on the event bus, or any caller of a node of an earlier release, which cannot say. */
  BUS;

  private static final String FIELD = "operator";

  static Audience of(JsonObject question) {
    return question.getBoolean(FIELD, false) ? OPERATOR : BUS;
  }

  /** Changes the question in place, and returns it. */
  JsonObject asking(JsonObject question) {
    return question.put(FIELD, this == OPERATOR);
  }

  boolean sees(NodeCache cache) {
    return this == OPERATOR || cache.options().isEventBus();
  }
}
