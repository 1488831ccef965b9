package io.corral.impl.wiring;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.ManualClock;
import io.corral.impl.config.Durations;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The time of a {@link ManualClock}, and the nodes that run on it. Any thread may call it. */
final class ManualTime implements ManualClock {
  private static final long START = SECONDS.toNanos(1);

  /** No jump may outlast a lone node's lease of a century, and no sum of times may overflow. */
  private static final long END = START + Durations.CENTURY.toNanos() / 2;

  private final Map<ManualLoop, Future<Node>> nodes = new LinkedHashMap<>();
  private volatile long now = START;

  static ManualTime of(ManualClock clock) {
    if (clock instanceof ManualTime time) {
      return time;
    }
    throw new IllegalArgumentException("clock is not from ManualClock.create(); use one that is");
  }

  /** Starts a node that runs on this time, and on the thread of the real loop. */
  synchronized Future<Node> start(NodeLoop real, Function<NodeLoop, Future<Node>> starter) {
    ManualLoop loop = new ManualLoop(real, () -> now);
    Future<Node> node = starter.apply(loop);
    nodes.put(loop, node);
    return node;
  }

  /** The node that ran on the real loop's thread has closed, or has failed to start. */
  synchronized void forget(NodeLoop real) {
    nodes.keySet().removeIf(loop -> loop.realTime() == real);
  }

  @Override
  public synchronized Future<Void> advance(Duration duration) {
    long step = Durations.atLeast("duration", duration, Duration.ZERO).toNanos();
    if (step > END - now) {
      throw new IllegalArgumentException(
          "duration is %s, and a clock goes only 50 years in all; advance it less"
              .formatted(Durations.format(step)));
    }
    long time = now + step;
    now = time;
    return all(nodes.keySet().stream().map(loop -> loop.jumpTo(time)).toList());
  }

  @Override
  public synchronized Future<Void> settle() {
    return all(
        nodes.entrySet().stream()
            .filter(each -> each.getValue().succeeded())
            .map(each -> Quiescence.of(each.getKey(), each.getValue().result()))
            .toList());
  }

  /** Unlike {@link Future#all}, it keeps the caller's context. */
  private static Future<Void> all(List<Future<Void>> futures) {
    return futures.stream()
        .reduce((first, second) -> first.compose(done -> second))
        .orElseGet(Future::succeededFuture);
  }
}
