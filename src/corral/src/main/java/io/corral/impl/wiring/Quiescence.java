package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Durations;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Waits until a node under a manual clock has no loader or writer running. That is less than being
 * idle: a queued write, or a read within {@code minReloadInterval}, waits for the clock.
 */
final class Quiescence {
  private static final long POLL = MILLISECONDS.toNanos(2);
  private static final long TIMEOUT = SECONDS.toNanos(10);

  private final ManualLoop loop;
  private final Node node;
  private final long deadline;
  private final Promise<Void> settled = Promise.promise();

  private Quiescence(ManualLoop loop, Node node) {
    this.loop = loop;
    this.node = node;
    this.deadline = loop.realTime().now() + TIMEOUT;
  }

  /** Any thread may call it. It completes on the caller's context. */
  static Future<Void> of(ManualLoop loop, Node node) {
    Quiescence wait = new Quiescence(loop, node);
    return loop.call(wait::begin);
  }

  private Future<Void> begin() {
    look();
    return settled.future();
  }

  private void look() {
    node.status().compose(this::judge).onFailure(settled::fail);
  }

  private Future<Void> judge(JsonObject status) {
    String running = runningIn(status.getJsonObject("caches"));
    if (running == null) {
      settled.complete();
    } else if (loop.realTime().now() < deadline) {
      loop.realTime().schedule(POLL, this::look);
    } else {
      return failedFuture(
          new TimeoutException(
              "%s is still running after %s of real time; let it end before you call settle"
                  .formatted(running, Durations.format(TIMEOUT))));
    }
    return succeededFuture();
  }

  private @Nullable String runningIn(JsonObject caches) {
    for (String name : caches.fieldNames()) {
      if (caches.getJsonObject(name).getInteger("runningLoads") > 0) {
        return "a loader of cache " + name;
      }
    }
    return loop.awaitsAnAnswer() ? "a writer" : null;
  }
}
