package io.corral.cluster.bench.expiry;

import static java.util.stream.Collectors.joining;

import io.corral.cluster.bench.harness.Svg;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Draws an outcome as an SVG: three panels over the same seconds, on linear axes from zero. */
final class Chart {
  private static final int WIDTH = 880;
  private static final int LEFT = 70;
  private static final int PLOT_WIDTH = 780;
  private static final int PLOT_HEIGHT = 170;
  private static final int FIRST_PANEL = 150;
  private static final int PANEL_PITCH = 240;
  private static final int HEIGHT = FIRST_PANEL + 3 * PANEL_PITCH - 10;
  private static final int SECONDS_A_TICK = 10;

  private final Svg svg =
      new Svg(WIDTH, HEIGHT, "Origin queries and latency while a filled cache expires");
  private final ExpiryOutcome outcome;
  private final int seconds;

  private Chart(ExpiryOutcome outcome) {
    this.outcome = outcome;
    this.seconds = outcome.of(Strategy.CORRAL).seconds().size();
  }

  static String draw(ExpiryOutcome outcome) {
    return new Chart(outcome).draw();
  }

  /** The least of 1, 2 or 5 times a power of ten that reaches {@code most} in five steps. */
  static int step(double most) {
    for (int power = 1; ; power *= 10) {
      for (int digit : List.of(1, 2, 5)) {
        if (5.0 * digit * power >= most) {
          return digit * power;
        }
      }
    }
  }

  private String draw() {
    svg.text(LEFT, 30, "font-size='19' font-weight='bold'", "When a filled cache expires");
    svg.text(LEFT, 54, "", ExpiryReport.workload(outcome));
    svg.text(LEFT, 73, "", ExpiryReport.options() + " The fills are not drawn.");
    legend();
    panel(0, "Origin queries a second", ReadTally.Period::queries);
    panel(1, "p95 latency in each second (ms)", second -> second.percentile(95));
    panel(2, "p99 latency in each second (ms)", second -> second.percentile(99));
    svg.text(
        LEFT + PLOT_WIDTH / 2.0, HEIGHT - 14, "text-anchor='middle'", "Seconds since the fill");
    return svg.end();
  }

  private void legend() {
    int x = LEFT;
    for (Strategy contender : Strategy.values()) {
      svg.add("<path d='M%d 99h30' stroke='%s' stroke-width='4'/>", x, colour(contender));
      svg.text(x + 38, 104, "", contender.label());
      x += 140;
    }
  }

  private void panel(int index, String title, ToDoubleFunction<ReadTally.Period> measure) {
    int top = FIRST_PANEL + index * PANEL_PITCH;
    int bottom = top + PLOT_HEIGHT;
    double most =
        Arrays.stream(Strategy.values())
            .flatMap(contender -> outcome.of(contender).seconds().stream())
            .mapToDouble(measure)
            .max()
            .orElseThrow();
    int step = step(most);
    int ceiling = step * (int) Math.max(1, Math.ceil(most / step));
    double scale = (double) PLOT_HEIGHT / ceiling;
    svg.text(LEFT, top - 12, "font-weight='bold'", title);
    for (int value = 0; value <= ceiling; value += step) {
      double y = bottom - value * scale;
      svg.add("<path d='M%d %.1fh%d' stroke='#ddd'/>", LEFT, y, PLOT_WIDTH);
      svg.text(LEFT - 8, y + 5, "text-anchor='end'", String.format(Locale.ROOT, "%,d", value));
    }
    for (int second = 0; second <= seconds; second += SECONDS_A_TICK) {
      svg.add("<path d='M%.1f %dv5' stroke='#888'/>", x(second), bottom);
      svg.text(x(second), bottom + 21, "text-anchor='middle'", Integer.toString(second));
    }
    for (Strategy contender : Strategy.values()) {
      List<ReadTally.Period> series = outcome.of(contender).seconds();
      String points =
          IntStream.range(0, seconds)
              .mapToObj(
                  at ->
                      String.format(
                          Locale.ROOT,
                          "%.1f,%.1f",
                          x(at + 0.5),
                          bottom - scale * measure.applyAsDouble(series.get(at))))
              .collect(joining(" "));
      svg.add(
          "<polyline fill='none' stroke='%s' stroke-width='2' stroke-linejoin='round' points='%s'/>",
          colour(contender), points);
    }
  }

  private double x(double second) {
    return LEFT + second * PLOT_WIDTH / seconds;
  }

  private static String colour(Strategy contender) {
    return switch (contender) {
      case NO_CACHE -> Svg.GREY;
      case PLAIN_TTL -> Svg.ORANGE;
      case CORRAL -> Svg.BLUE;
    };
  }
}
