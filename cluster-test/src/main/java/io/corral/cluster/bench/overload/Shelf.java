package io.corral.cluster.bench.overload;

import static io.vertx.core.Future.succeededFuture;

import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** A cache under test: the size of its values, and how long its origin takes. */
enum Shelf {
  TIER_1(100_000, 0),
  TIER_2(100_000, 0),
  TIER_3(100_000, 0),
  TIER_4(100_000, 0),
  TIER_5(100_000, 0),
  TIER_6(100_000, 0),
  SMALL(100, 1),
  /** As {@link #SMALL}, with a batch loader in Java. */
  BATCHED(100, 1),
  MEDIUM(100_000, 0),
  /** As {@link #MEDIUM}, with a batch loader in Java. */
  BATCHED_MEDIUM(100_000, 0),
  /** In Java, each load reads ten cold keys of {@link #SMALL}. */
  NESTED(100, 0),
  LARGE(4_000_000, 200),
  HUGE(7_000_000, 50),
  /** Its loads last until all their readers have come. */
  SLOW(100, 0),
  /** Its origin sends gzip that expands to 300 MB. */
  GZIP(100, 0),
  /** Its origin's bodies never end. */
  ENDLESS(100, 0),
  THROUGH(100, 1),
  BEHIND(10_000, 0),
  HUGE_BEHIND(7_000_000, 0),
  /** Its values have versions, which the driver raises. */
  EDITED(10_000, 0),
  /** Ordinary traffic. The default 32 permits allow 320 loads a second. */
  ORIGIN_BOUND(200, 100),
  PROCESSOR_BOUND(200, 0);

  final int size;
  final int millis;

  Shelf(int size, int millis) {
    this.size = size;
    this.millis = millis;
  }

  /** A cache with a writer is on one side only, so that one origin gets all its writes. */
  boolean isOn(boolean java) {
    return java ? this != HUGE_BEHIND : this != THROUGH && this != BEHIND;
  }

  /** An edited value must not be saved from staleness by its ttl. */
  String ttl() {
    return this == EDITED ? "1d" : "1m";
  }

  /** Succeeds once the origin has taken its time. */
  Future<Void> delay(Vertx vertx) {
    return millis == 0 ? succeededFuture() : vertx.timer(millis);
  }
}
