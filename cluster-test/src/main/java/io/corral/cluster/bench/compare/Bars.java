package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.bench.harness.Svg;
import java.util.List;
import java.util.Map;

/** Draws results as an SVG: a panel of bars for each figure, on a linear axis from zero. */
final class Bars {
  private static final List<Figure> DRAWN =
      List.of(
          Figure.NESTED_NANOS,
          Figure.BEAN_NANOS,
          Figure.HIT_NANOS,
          Figure.REDIS_RATE,
          Figure.LARGE_RATE,
          Figure.TRACE_MILLIS,
          Figure.FAR_TRACE_MILLIS,
          Figure.STAMPEDE_MILLIS,
          Figure.FAR_INVALIDATE_MICROS);
  private static final int WIDTH = 880;
  private static final int MARGIN = 30;
  private static final int LEFT = 170;
  private static final int PLOT_WIDTH = 600;
  private static final int TOP = 70;
  private static final int HEADING = 44;
  private static final int PITCH = 24;
  private static final int BAR = 16;

  private Bars() {}

  static String draw(Results results) {
    List<Figure> figures = DRAWN.stream().filter(results.samples()::containsKey).toList();
    int bars = figures.stream().mapToInt(figure -> results.row(figure).size()).sum();
    String title = "Corral beside its peers and the floors";
    Svg svg = new Svg(WIDTH, TOP + figures.size() * HEADING + bars * PITCH + MARGIN, title);
    svg.text(MARGIN, 30, "font-size='19' font-weight='bold'", title);
    svg.text(
        MARGIN,
        54,
        "",
        "A bar is the median of the rounds, and its line runs from the least to the most.");
    int y = TOP;
    for (Figure figure : figures) {
      y += HEADING;
      String better = figure.moreIsBetter() ? "longer" : "shorter";
      svg.text(MARGIN, y - 12, "font-weight='bold'", figure.label() + ": " + better + " is better");
      y = panel(svg, y, figure, results.row(figure));
    }
    return svg.end();
  }

  private static int panel(Svg svg, int top, Figure figure, Map<Contender, Sample> row) {
    double scale = PLOT_WIDTH / row.values().stream().mapToDouble(Sample::most).max().orElseThrow();
    int y = top;
    for (Map.Entry<Contender, Sample> bar : row.entrySet()) {
      Sample sample = bar.getValue();
      svg.text(LEFT - 8, y + 13, "text-anchor='end'", figure.label(bar.getKey()));
      svg.add(
          "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>",
          LEFT, y, sample.median() * scale, BAR, colour(bar.getKey()));
      svg.add(
          "<path d='M%.1f %dH%.1f' stroke='#222' stroke-width='2'/>",
          LEFT + sample.least() * scale, y + BAR / 2, LEFT + sample.most() * scale);
      svg.text(LEFT + sample.most() * scale + 8, y + 13, "", figure.format(sample.median()));
      y += PITCH;
    }
    return y;
  }

  private static String colour(Contender contender) {
    return switch (contender) {
      case CORRAL, ALONE -> Svg.BLUE;
      case JETCACHE, REDISSON, RECIPE -> Svg.ORANGE;
      case FLOOR -> Svg.GREY;
    };
  }
}
