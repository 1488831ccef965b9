package io.corral.impl.findings;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import java.time.Duration;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/** How users' text and measured figures look, in a finding or a terminal. */
public final class Shown {
  private static final Pattern BARE = Pattern.compile("[^\\p{Z}\"\\\\]+");

  private Shown() {}

  /** A key or a tag, whole. One that could be misread is a JSON string, so no two look alike. */
  public static String name(String name) {
    return BARE.matcher(name).matches() && name.codePoints().allMatch(Text::isPrintable)
        ? name
        : line('"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
  }

  /** Any text, on one line. A line of JSON keeps its meaning. */
  public static String line(String text) {
    return escape(text, Text::isPrintable);
  }

  /** The same, but lines and tabs are kept. */
  public static String lines(String text) {
    return escape(text, point -> point == '\n' || point == '\t' || Text.isPrintable(point));
  }

  /** Such as "1 key" and "1,200 keys". */
  public static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  public static String decimal(double number) {
    return String.format(Locale.ROOT, "%,.1f", number);
  }

  /** A share of nothing is a dash. */
  public static String percent(double share) {
    return Double.isFinite(share) ? decimal(100 * share) + "%" : "-";
  }

  public static String time(long millis) {
    Duration time = Duration.ofMillis(Math.max(0, millis));
    if (time.toHours() > 0) {
      return time.toHours() + "h" + time.toMinutesPart() + "m";
    }
    if (time.toMinutes() > 0) {
      return time.toMinutes() + "m" + time.toSecondsPart() + "s";
    }
    return time.toSeconds() > 0 ? decimal(millis / 1e3) + "s" : time.toMillis() + "ms";
  }

  public static String size(long bytes) {
    if (bytes < Sizes.KB) {
      return bytes + "B";
    }
    return bytes < Sizes.MB
        ? decimal((double) bytes / Sizes.KB) + "KB"
        : decimal((double) bytes / Sizes.MB) + "MB";
  }

  private static String escape(String text, IntPredicate kept) {
    StringBuilder safe = new StringBuilder();
    text.codePoints()
        .forEach(
            point -> {
              if (kept.test(point)) {
                safe.appendCodePoint(point);
              } else {
                for (char unit : Character.toChars(point)) {
                  safe.append(String.format("\\u%04x", (int) unit));
                }
              }
            });
    return safe.toString();
  }
}
