package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import java.util.Locale;

/** What a round yields. */
enum Figure {
  NESTED_NANOS("nestedHitNanos", "A local hit of an order with five lines (ns)", "%,.1f"),
  BEAN_NANOS("beanHitNanos", "A local hit of a bean with a list (ns)", "%,.1f"),
  HIT_NANOS("localHitNanos", "A local hit of a flat record (ns)", "%,.1f"),
  HIT_BYTES("localHitBytes", "Allocated by that one (bytes)", "%,.2f"),
  REDIS_RATE("redisHitsPerSecond", "Redis hits a second", "%,.0f"),
  LARGE_RATE("largeHitsPerSecond", "Redis hits of 1 MB a second", "%,.0f"),
  STAMPEDE_MILLIS("stampedeMillis", "The slowest of 3,000 callers (ms)", "%,.1f"),
  STAMPEDE_LOADS("stampedeLoads", "Most loads for those callers", "%,.0f"),
  TRACE_MILLIS("traceMillis", "Replaying the trace (ms)", "%,.0f"),
  TRACE_LOADS("traceLoads", "Loads in that replay", "%,.0f"),
  FAR_TRACE_MILLIS("traceMillisAtLatency", "Replaying the trace across zones (ms)", "%,.0f"),
  FAR_TRACE_LOADS("traceLoadsAtLatency", "Loads in that replay", "%,.0f"),
  INVALIDATE_MICROS("invalidateMicros", "A confirmed invalidation (microseconds)", "%,.0f"),
  FAR_INVALIDATE_MICROS(
      "invalidateMicrosAtLatency", "A confirmed invalidation across zones (microseconds)", "%,.0f");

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
      case NESTED_NANOS, BEAN_NANOS, HIT_NANOS, HIT_BYTES -> "Bare Caffeine";
      case REDIS_RATE, LARGE_RATE -> "Bare GET";
      default -> "Two round trips";
    };
  }

  boolean moreIsBetter() {
    return this == REDIS_RATE || this == LARGE_RATE;
  }

  String format(double value) {
    return String.format(Locale.ROOT, format, value);
  }
}
