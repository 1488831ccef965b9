package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import java.util.Locale;

/** What a round yields. */
enum Figure {
  HIT_NANOS("localHitNanos", "A local hit (ns)", "%,.1f"),
  HIT_BYTES("localHitBytes", "Allocated by it (bytes)", "%,.2f"),
  REDIS_RATE("redisHitsPerSecond", "Redis-tier hits a second", "%,.0f"),
  STAMPEDE_MILLIS("stampedeMillis", "The slowest of 300 callers (ms)", "%,.1f"),
  STAMPEDE_LOADS("stampedeLoads", "Most loads for those callers", "%,.0f"),
  INVALIDATE_MICROS("invalidateMicros", "A confirmed invalidation (microseconds)", "%,.0f"),
  TRACE_MILLIS("traceMillis", "Replaying the trace (ms)", "%,.0f"),
  TRACE_LOADS("traceLoads", "Loads in that replay", "%,.0f");

  private final String id;
  private final String label;
  private final String format;

  Figure(String id, String label, String format) {
    this.id = id;
    this.label = label;
    this.format = format;
  }

  String id() {
    return id;
  }

  String label() {
    return label;
  }

  /** The contender's name in this figure's row, which for the floor says what it is. */
  String label(Contender contender) {
    if (contender != Contender.FLOOR) {
      return contender.label();
    }
    return switch (this) {
      case HIT_NANOS, HIT_BYTES -> "Bare Caffeine";
      case REDIS_RATE -> "Bare GET";
      default -> "Two round trips";
    };
  }

  boolean moreIsBetter() {
    return this == REDIS_RATE;
  }

  String format(double value) {
    return String.format(Locale.ROOT, format, value);
  }
}
