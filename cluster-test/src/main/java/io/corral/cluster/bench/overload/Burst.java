package io.corral.cluster.bench.overload;

import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;

/** What one side does in a {@link Row}. */
enum Burst {
  FILL_TIERS,
  HUGE_MISSES,
  HUGE_IN_TURN,
  HUGE_AT_ONCE,
  OVERSIZED_GET_ALL,
  GZIP,
  ENDLESS,
  READERS,
  STALLED_READERS,
  PIPELINED,
  NESTED,
  OVERSIZED_BATCH,
  LONG_KEYS,
  HUGE_WRITES,
  MANY_WRITES,
  GET_ALL,
  GET_ALLS,
  WARM,
  WARMS,
  INVALIDATION,
  INVALIDATIONS,
  WAITING_READS,
  INVALIDATE_ON_A_THREAD,
  INVALIDATE_ON_A_LOOP,
  PUT_ON_A_THREAD,
  PUT_ON_A_LOOP,
  CACHES;

  private static final int FLOOD = 500_000;
  private static final Duration STALL = Duration.ofSeconds(3);
  private static final List<Shelf> TIERS =
      List.of(Shelf.TIER_1, Shelf.TIER_2, Shelf.TIER_3, Shelf.TIER_4, Shelf.TIER_5, Shelf.TIER_6);

  void start(Job job) {
    Door door = job.door();
    IntFunction<Future<?>> invalidate = i -> door.invalidate(Shelf.SMALL, List.of(job.key(i)));
    switch (this) {
      case FILL_TIERS -> job.inTurn(6 * 670, 16, i -> job.get(TIERS.get(i % 6), i));
      case HUGE_MISSES -> job.atOnce(32, i -> job.get(Shelf.HUGE, i));
      case HUGE_IN_TURN -> job.inTurn(16, 1, i -> job.get(Shelf.HUGE, i));
      case HUGE_AT_ONCE -> job.atOnce(16, i -> job.get(Shelf.HUGE, i));
      case OVERSIZED_GET_ALL, OVERSIZED_BATCH -> {
        Shelf shelf = this == OVERSIZED_BATCH ? Shelf.BATCHED_MEDIUM : Shelf.MEDIUM;
        job.inTurn(1, 1, i -> door.getAll(shelf, job.keys(0, 10_000)));
        job.linger();
      }
      case GZIP -> job.atOnce(4, i -> job.get(Shelf.GZIP, i));
      case ENDLESS -> job.atOnce(4, i -> job.get(Shelf.ENDLESS, i));
      case READERS -> job.atOnce(200, i -> job.get(Shelf.LARGE, 0));
      case STALLED_READERS ->
          job.atOnce(100, i -> ((HttpDoor) door).getLate(Shelf.HUGE, job.key(0), STALL));
      case PIPELINED ->
          job.atOnce(500, i -> ((HttpDoor) door).pipeline(Shelf.MEDIUM, job.key(0), 2000, STALL));
      case NESTED -> job.atOnce(20_000, i -> job.get(Shelf.NESTED, i));
      case LONG_KEYS -> job.atOnce(1, i -> door.invalidate(Shelf.SMALL, longKeys(job)));
      case HUGE_WRITES -> job.inTurn(48, 8, i -> job.put(Shelf.HUGE_BEHIND, i));
      case MANY_WRITES -> job.atOnce(20_000, i -> job.put(Shelf.BEHIND, i));
      case GET_ALL, GET_ALLS ->
          job.atOnce(this == GET_ALL ? 1 : 5, i -> door.getAll(Shelf.SMALL, job.keys(i, 10_000)));
      case WARM -> job.atOnce(1, i -> door.warm(Shelf.SMALL, job.keys(i, 100_000)));
      case WARMS -> job.atOnce(3, i -> door.warm(Shelf.BATCHED, job.keys(i, 100_000)));
      case INVALIDATION, INVALIDATIONS ->
          job.atOnce(
              this == INVALIDATION ? 1 : 3,
              i -> door.invalidate(Shelf.SMALL, job.keys(i, 100_000)));
      case WAITING_READS ->
          ((JavaDoor) door).whileSlow(() -> job.atOnce(380_000, i -> job.get(Shelf.SLOW, 0)));
      case INVALIDATE_ON_A_THREAD -> job.atOnce(FLOOD, invalidate);
      case INVALIDATE_ON_A_LOOP -> job.atOnceOnALoop(FLOOD, invalidate);
      case PUT_ON_A_THREAD -> job.atOnce(FLOOD, i -> job.put(Shelf.THROUGH, i));
      case PUT_ON_A_LOOP -> job.atOnceOnALoop(FLOOD, i -> job.put(Shelf.THROUGH, i));
      case CACHES -> job.inTurn(4000, 16, i -> ((JavaDoor) door).getFromCache(i % 400, job.key(i)));
    }
  }

  private static List<String> longKeys(Job job) {
    return job.keys(0, 60_000).stream().map(key -> key + "x".repeat(1000 - key.length())).toList();
  }
}
