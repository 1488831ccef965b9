package io.corral.cluster.bench.harness;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Formatter;
import java.util.Locale;

/** A drawing on white. Its text is the program's own, and is not escaped. */
public final class Svg {
  // These three stay apart for colour-blind readers.
  public static final String GREY = "#888888";
  public static final String ORANGE = "#e07b00";
  public static final String BLUE = "#0062b2";

  private final Formatter svg = new Formatter(Locale.ROOT);

  public Svg(int width, int height, String title) {
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' role='img'"
            + " font-family='Helvetica, Arial, DejaVu Sans, sans-serif' font-size='14' fill='#222'>",
        width, height);
    add("<title>%s</title>", title);
    add("<rect width='100%%' height='100%%' fill='white'/>");
  }

  @FormatMethod
  public void add(String format, Object... values) {
    svg.format(format, values).format("%n");
  }

  public void text(double x, double y, String attributes, String text) {
    add("<text x='%.1f' y='%.1f' %s>%s</text>", x, y, attributes, text);
  }

  public String end() {
    return svg + "</svg>" + System.lineSeparator();
  }
}
