package io.corral.impl.tier;

import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Budget;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;
import io.corral.impl.value.Weights;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLoop;
import io.corral.testing.Catalog;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Caches that share 8MB for their tiers, under a simulated clock. */
class TierSharesTest {
  private static final long ROOM = 8 * Sizes.MB;
  private static final byte[] VALUE = new byte[10_000];

  private final SimCluster cluster = SimCluster.settled(1, Catalog.options());
  private final Tiers tiers = cluster.node(0).cache().tiers();
  private final Budget budget = new Budget(2 * ROOM);
  private final TierShares shares = new TierShares(new SimLoop(cluster.world(), 1), budget);

  @Test
  void busyCacheGetsWhatTheOthersDoNotUse() {
    Filled modest = new Filled(64 * Sizes.MB);
    Filled greedy = new Filled(64 * Sizes.MB);
    modest.put(50);

    keepFilling(3, greedy);

    assertThat(modest.tier.count()).isEqualTo(50);
    assertThat(greedy.tier.bytes()).isBetween(ROOM * 85 / 100, ROOM - modest.tier.bytes());
  }

  @Test
  void greedyCachesShareEquallyWhicheverCameFirst() {
    List<Filled> caches = IntStream.range(0, 6).mapToObj(i -> new Filled(64 * Sizes.MB)).toList();
    caches.forEach(cache -> cache.put(2000));

    keepFilling(3, caches.toArray(Filled[]::new));

    assertThat(caches)
        .allSatisfy(cache -> assertThat(cache.tier.bytes()).isBetween(ROOM / 7, ROOM / 5));
    assertThat(budget.used(Use.TIERS)).isBetween(ROOM * 9 / 10, ROOM);
  }

  @Test
  void idleCacheGivesWayAndGetsItsShareBack() {
    Filled first = new Filled(64 * Sizes.MB);
    Filled second = new Filled(64 * Sizes.MB);
    keepFilling(2, first);

    keepFilling(13, second);
    assertThat(second.tier.bytes()).isGreaterThan(ROOM * 8 / 10);
    assertThat(first.tier.bytes()).isBetween(ROOM / 12, ROOM / 8);

    keepFilling(4, first, second);
    assertThat(first.tier.bytes()).isBetween(ROOM * 45 / 100, ROOM * 55 / 100);
  }

  @Test
  void localMaxSizeStaysACachesOwnCap() {
    Filled capped = new Filled(Sizes.MB);
    Filled greedy = new Filled(64 * Sizes.MB);

    keepFilling(3, capped, greedy);

    assertThat(capped.tier.bytes()).isBetween(Sizes.MB * 9 / 10, Sizes.MB);
    assertThat(greedy.tier.bytes()).isGreaterThan(ROOM * 8 / 10);
  }

  @Test
  void newCacheKeepsItsFirstValuesThoughAnotherHasAllTheRoom() {
    keepFilling(2, new Filled(64 * Sizes.MB));
    Filled late = new Filled(64 * Sizes.MB);

    late.put(100);

    assertThat(late.tier.count()).isEqualTo(100);
  }

  @Test
  void burstInOneTurnOfTheLoopIsKeptWhileThereIsRoom() {
    Queue<Runnable> afterThisTurn = new ArrayDeque<>();
    Filled filled = new Filled(64 * Sizes.MB, afterThisTurn::add);

    filled.put(100);
    while (!afterThisTurn.isEmpty()) {
      afterThisTurn.remove().run();
    }

    assertThat(filled.tier.count()).isEqualTo(100);
  }

  private void keepFilling(int seconds, Filled... caches) {
    for (int second = 0; second < seconds; second++) {
      for (Filled cache : caches) {
        cache.put(1000);
      }
      cluster.world().run(seconds(1));
      assertThat(budget.used(Use.TIERS)).isLessThanOrEqualTo(ROOM + ROOM / 100);
    }
  }

  private final class Filled {
    final Weights weights = new Weights(() -> {});
    final LocalTier tier;
    final TierShares.TierShare share;
    int keys;

    Filled(long localMaxSize) {
      this(localMaxSize, Runnable::run);
    }

    Filled(long localMaxSize, Executor housekeeping) {
      LocalTier made = new LocalTier(tiers.view(), 0, weights, true, housekeeping, key -> {});
      this.tier = made;
      this.share = shares.open(localMaxSize, () -> made);
    }

    void put(int count) {
      for (int i = 0; i < count; i++) {
        Stored stored =
            new Stored(
                tiers.view().stamp(),
                0,
                seconds(3600),
                false,
                0,
                Stored.Trust.FULL,
                List.of(),
                new long[0],
                null,
                new Content("a/b", VALUE));
        Copy copy = tiers.copyOf(tiers.keyOf("k" + keys++), stored);
        share.makeRoomFor(weights.atMost(copy));
        tier.put(copy);
      }
    }
  }
}
