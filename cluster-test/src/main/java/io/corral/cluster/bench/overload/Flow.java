package io.corral.cluster.bench.overload;

import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Ordinary traffic to one cache through one door, and the best rate that it reached closed loop.
 */
record Flow(Side side, Shelf shelf, int callers, double peak) {
  static final int OVERLOAD = 10;

  /** The share of the peak that must be left under overload, and that counts as back to normal. */
  static final double GOAL = 0.8;

  /**
   * What came of offering ten times the peak for a time.
   *
   * @param cores how many the JVM under test kept busy
   */
  record Turn(double offered, double useful, double cores) {
    static Turn mean(List<Turn> turns) {
      return new Turn(
          mean(turns, Turn::offered), mean(turns, Turn::useful), mean(turns, Turn::cores));
    }

    private static double mean(List<Turn> turns, ToDoubleFunction<Turn> figure) {
      return turns.stream().mapToDouble(figure).average().orElseThrow();
    }
  }

  /** The first round is only for the compiler. */
  static Flow measure(Side side, Shelf shelf, boolean quick) {
    boolean origin = shelf == Shelf.ORIGIN_BOUND;
    if (quick) {
      return closed(side, shelf, 64, Duration.ofMillis(250));
    }
    Flow best = new Flow(side, shelf, 0, 0);
    closed(side, shelf, 64, Duration.ofSeconds(origin ? 0 : 20));
    for (int callers : origin ? List.of(32, 64, 128) : List.of(32, 256, 2048, 8192)) {
      Flow flow = closed(side, shelf, callers, Duration.ofSeconds(2));
      best = flow.peak > best.peak ? flow : best;
    }
    return best;
  }

  String title() {
    return (shelf == Shelf.ORIGIN_BOUND ? "Origin-bound" : "Processor-bound")
        + Row.through(side.java());
  }

  Turn overload(Duration time) {
    long start = System.nanoTime();
    long before = side.read(/* collect= */ false).processorNanos();
    Ordinary.Rate rate =
        side.order(
            Ordinary.Rate.class,
            "/open?shelf=%s&rate=%s&time=%s".formatted(shelf, OVERLOAD * peak, time));
    long used = side.read(/* collect= */ false).processorNanos() - before;
    return new Turn(rate.offered(), rate.useful(), (double) used / (System.nanoTime() - start));
  }

  /** The seconds until it is back to normal. */
  double recover() {
    return side.order(
        Double.class,
        "/recover?shelf=%s&callers=%s&rate=%s".formatted(shelf, callers, GOAL * peak));
  }

  /** What the callers of the peak keep up for longer. */
  double sustained(Duration time) {
    return closed(side, shelf, callers, time).peak;
  }

  private static Flow closed(Side side, Shelf shelf, int callers, Duration time) {
    double rate =
        side.order(
            Double.class, "/closed?shelf=%s&callers=%s&time=%s".formatted(shelf, callers, time));
    return new Flow(side, shelf, callers, rate);
  }
}
