package io.corral.impl.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.event.CallWatch;
import io.vertx.core.json.JsonObject;
import java.time.Duration;

/** How a node's loads, writes or invalidations are going, as its status shows it. */
public final class CallsReport {
  private CallsReport() {}

  /** With the timeout of such a call. */
  public static JsonObject of(CallWatch watch, Duration timeout, long now) {
    JsonObject json = new JsonObject();
    CallWatch.LastFailure failure = watch.lastFailure();
    if (failure != null) {
      json.put(
          "lastFailure",
          new JsonObject()
              .put("error", failure.error())
              .put("ageMs", ms(now - failure.at()))
              .put("share", Math.round(100 * watch.failing()) / 100.0));
    }
    Long succeededAt = watch.succeededAt();
    if (succeededAt != null) {
      json.put("lastSuccess", JsonObject.of("ageMs", ms(now - succeededAt)));
    }
    CallWatch.Overdue overdue = watch.overdue(timeout.toNanos());
    if (overdue != null) {
      json.put("overdue", of(overdue).put("usualMs", ms(watch.usual())));
    }
    CallWatch.Overdue heldUp = watch.heldUp();
    if (heldUp != null) {
      json.put("heldUp", of(heldUp));
    }
    return json;
  }

  private static JsonObject of(CallWatch.Overdue calls) {
    return JsonObject.of("count", calls.count(), "key", calls.key(), "ageMs", ms(calls.age()));
  }

  private static long ms(long nanos) {
    return NANOSECONDS.toMillis(Math.max(0, nanos));
  }
}
