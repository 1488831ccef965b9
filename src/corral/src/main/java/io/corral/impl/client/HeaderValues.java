package io.corral.impl.client;

import io.netty.handler.codec.DateFormatter;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the kinds of value that several headers of an answer have (RFC 9110, 5.6). */
public final class HeaderValues {
  private static final Pattern SECONDS = Pattern.compile("\\d{1,100}");
  private static final BigInteger MOST_SECONDS = BigInteger.valueOf(Integer.MAX_VALUE);

  private HeaderValues() {}

  /** The items of all of a header's lines, in lower case. It is not for lists with quotes. */
  public static List<String> list(List<String> lines) {
    return lines.stream()
        .flatMap(line -> Arrays.stream(line.split(",")))
        .map(item -> item.strip().toLowerCase(Locale.ROOT))
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** Empty unless it is a number of seconds. */
  public static Optional<Duration> seconds(@Nullable String value) {
    return Optional.ofNullable(value)
        .filter(SECONDS.asMatchPredicate())
        .map(digits -> bounded(new BigInteger(digits)));
  }

  /** How far a date lies ahead, by the server's own clock if the answer has a {@code Date}. */
  public static Optional<Duration> timeUntil(@Nullable String date, MultiMap headers) {
    Instant now = instant(headers.get(HttpHeaders.DATE)).orElseGet(Instant::now);
    return instant(date)
        .map(then -> Math.max(0, Duration.between(now, then).toSeconds()))
        .map(seconds -> bounded(BigInteger.valueOf(seconds)));
  }

  /** The pause that {@code Retry-After} asks for, in either of its forms. */
  public static Optional<Duration> retryAfter(MultiMap headers) {
    String value = headers.get(HttpHeaders.RETRY_AFTER);
    return seconds(value).or(() -> timeUntil(value, headers));
  }

  /** A longer time counts as 68 years (RFC 9111, 1.2.2), which still fits in nanoseconds. */
  private static Duration bounded(BigInteger seconds) {
    return Duration.ofSeconds(seconds.min(MOST_SECONDS).longValue());
  }

  private static Optional<Instant> instant(@Nullable String date) {
    return Optional.ofNullable(date).map(DateFormatter::parseHttpDate).map(at -> at.toInstant());
  }
}
