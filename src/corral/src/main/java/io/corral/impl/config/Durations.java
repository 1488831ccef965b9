package io.corral.impl.config;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;

/**
 * Durations as users write them: {@code 500ms}, {@code 30s}, {@code 5m}, {@code 2h}, {@code 1d}.
 */
public final class Durations {
  /** The longest duration. Two of them in nanoseconds still fit a {@code long}. */
  public static final Duration CENTURY = Duration.ofDays(36_525);

  private static final Scale SCALE =
      new Scale(
          "30s or 5m",
          List.of(
              new Scale.Unit("d", 86_400_000_000_000L),
              new Scale.Unit("h", 3_600_000_000_000L),
              new Scale.Unit("m", 60_000_000_000L),
              new Scale.Unit("s", 1_000_000_000L),
              new Scale.Unit("ms", 1_000_000L)),
          CENTURY.toNanos(),
          "a century");

  private Durations() {}

  public static Duration parse(String name, String text) {
    return Duration.ofNanos(SCALE.parse(name, text));
  }

  public static String format(Duration duration) {
    return format(duration.toNanos());
  }

  public static String format(long nanos) {
    return SCALE.format(nanos);
  }

  public static Duration positive(String name, Duration duration) {
    return atLeast(name, duration, Duration.ofMillis(1));
  }

  public static Duration atLeast(String name, Duration duration, Duration least) {
    requireNonNull(duration, name);
    if (duration.abs().compareTo(CENTURY) > 0) {
      throw new IllegalArgumentException(name + " is " + duration + "; the most is a century");
    }
    if (duration.compareTo(least) < 0) {
      throw new IllegalArgumentException(
          name + " is " + format(duration) + "; it must be at least " + format(least));
    }
    return duration;
  }
}
