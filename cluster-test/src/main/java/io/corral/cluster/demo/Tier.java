package io.corral.cluster.demo;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where an answer came from, in plain words. */
enum Tier {
  LOCAL("the node's own memory"),
  REDIS("Redis"),
  PEER("another node's load"),
  ORIGIN("a load on this node");

  private static final Pattern DETAIL = Pattern.compile("detail=\"?(local|redis|peer|origin)");

  private final String words;

  Tier(String words) {
    this.words = words;
  }

  static Tier ofCacheStatus(@Nullable String header) {
    Matcher detail = DETAIL.matcher(String.valueOf(header));
    if (!detail.find()) {
      throw new IllegalStateException("Cache-Status names no tier: " + header);
    }
    return valueOf(detail.group(1).toUpperCase(Locale.ROOT));
  }

  String words() {
    return words;
  }
}
