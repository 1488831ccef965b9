package io.corral.cluster.bench.overload;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.cluster.programs.Commands.Command;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** The commands that put load on one door. They run in the JVM that has the door. */
final class Orders {
  private Orders() {}

  /** The ordinary traffic goes through {@code crowd}, and all else through {@code door}. */
  static Map<String, Command> of(Vertx vertx, Door door, Door crowd, Books books, String side) {
    Context context = vertx.getOrCreateContext();
    Ordinary ordinary = new Ordinary(context, crowd, side);
    return Map.of(
        "/burst",
        blocking(
            given ->
                new Job(context, door, given.get("prefix"))
                    .run(Burst.valueOf(given.get("burst")), books)),
        "/closed",
        blocking(given -> ordinary.closed(shelf(given), callers(given), time(given))),
        "/recover",
        blocking(given -> ordinary.recover(shelf(given), callers(given), rate(given))),
        "/open",
        blocking(given -> ordinary.open(shelf(given), rate(given), time(given))),
        "/settle",
        blocking(given -> ordinary.settle()),
        "/version",
        given -> orCode(door.get(Shelf.EDITED, given.get("key")).map(Door.Found::version)),
        "/invalidate",
        given -> orCode(door.invalidate(Shelf.EDITED, List.of(given.get("key"))).map(0)));
  }

  /** Runs a task on a new plain thread, which does not keep the JVM alive. */
  static <T> Future<T> onAThread(Supplier<T> task) {
    Promise<T> result = Promise.promise();
    Thread thread = new Thread(() -> succeededFuture(task).map(Supplier::get).onComplete(result));
    thread.setDaemon(true);
    thread.start();
    return result.future();
  }

  private static Command blocking(Function<MultiMap, Object> task) {
    return given -> onAThread(() -> task.apply(given));
  }

  private static Future<Object> orCode(Future<Integer> call) {
    return call.<Object>map(number -> number)
        .recover(
            failure ->
                Door.codeOf(failure) == null
                    ? failedFuture(failure)
                    : succeededFuture(Door.codeOf(failure)));
  }

  private static Shelf shelf(MultiMap given) {
    return Shelf.valueOf(given.get("shelf"));
  }

  private static int callers(MultiMap given) {
    return Integer.parseInt(given.get("callers"));
  }

  private static double rate(MultiMap given) {
    return Double.parseDouble(given.get("rate"));
  }

  private static Duration time(MultiMap given) {
    return Duration.parse(given.get("time"));
  }
}
