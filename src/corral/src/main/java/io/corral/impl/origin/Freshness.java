package io.corral.impl.origin;

import static java.util.Objects.requireNonNullElse;

import io.corral.impl.client.HeaderValues;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What an answer's headers forbid a shared cache (RFC 9111).
 *
 * <p>A cache's ttl and stale windows are its owner's leave to serve a value for longer than the
 * origin suggests, as section 4.2.4 allows. So {@code max-age} alone changes nothing. It binds only
 * where the origin also forbids stale answers.
 */
final class Freshness {
  /** It takes any separator, and reads on after a quote that is never closed. */
  private static final Pattern DIRECTIVE =
      Pattern.compile(
          "([\\w!#$%&'*+.^`|~-]++)(?:\\s*+=\\s*+(?:\"((?:[^\"\\\\]|\\\\.)*+)\"|([^,;\\s\"]*+)))?");

  private final MultiMap headers;

  /** The arguments of each, since one may be repeated. */
  private final Map<String, List<String>> directives = new HashMap<>();

  Freshness(MultiMap headers) {
    this.headers = headers;
    headers.getAll(HttpHeaders.CACHE_CONTROL).stream()
        .flatMap(line -> DIRECTIVE.matcher(line).results())
        .forEach(
            found ->
                directives
                    .computeIfAbsent(
                        found.group(1).toLowerCase(Locale.ROOT), name -> new ArrayList<>())
                    .add(
                        requireNonNullElse(
                            found.group(2), requireNonNullElse(found.group(3), ""))));
  }

  /**
   * Notes what may be done with the value.
   *
   * @param ttl the cache's, which an origin can only shorten
   * @param underWay how long ago the request was sent
   */
  void limit(LoadNotes notes, Duration ttl, Duration underWay) {
    if (forbidsReuse()) {
      notes.noStore();
    } else if (hasAny("must-revalidate", "proxy-revalidate", "s-maxage")) {
      notes.neverStale();
      Duration left = lifetime().map(whole -> whole.minus(age()).minus(underWay)).orElse(ttl);
      if (left.compareTo(Duration.ZERO) <= 0) {
        notes.noStore();
      } else if (left.compareTo(ttl) < 0) {
        notes.ttl(left);
      }
    }
  }

  /** A {@code private} or {@code no-cache} that names headers counts as one that names none. */
  private boolean forbidsReuse() {
    return hasAny("no-store", "private", "no-cache")
        || HeaderValues.list(headers.getAll(HttpHeaders.VARY)).contains("*")
        || (directives.isEmpty()
            && HeaderValues.list(headers.getAll("Pragma")).contains("no-cache"));
  }

  private boolean hasAny(String... names) {
    return Stream.of(names).anyMatch(directives::containsKey);
  }

  private Optional<Duration> lifetime() {
    return shortest(directives.getOrDefault("s-maxage", List.of()), HeaderValues::seconds)
        .or(() -> shortest(directives.getOrDefault("max-age", List.of()), HeaderValues::seconds))
        .or(
            () ->
                shortest(
                    headers.getAll(HttpHeaders.EXPIRES),
                    date -> HeaderValues.timeUntil(date, headers)));
  }

  /** A lifetime that cannot be read is over. */
  private static Optional<Duration> shortest(
      List<String> lifetimes, Function<String, Optional<Duration>> read) {
    return lifetimes.stream()
        .map(text -> read.apply(text).orElse(Duration.ZERO))
        .min(Comparator.naturalOrder());
  }

  /** It is not taken from {@code Date}, which would make the node's wall clock matter. */
  private Duration age() {
    return HeaderValues.list(headers.getAll(HttpHeaders.AGE)).stream()
        .findFirst()
        .flatMap(HeaderValues::seconds)
        .orElse(Duration.ZERO);
  }
}
