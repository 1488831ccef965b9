package io.corral.impl.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Invalidation;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Budget;
import io.corral.impl.tier.EntryStore;
import io.corral.impl.tier.TimelyStore;
import io.corral.impl.value.CacheKey;
import io.corral.sim.SimCluster;
import io.corral.sim.SimNode;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class InvalidatorTest {
  private final SimCluster cluster = SimCluster.settled(1, Catalog.options());
  private final SimNode node = cluster.node(0);
  private final Budget budget = new Budget(16 << 20);
  private final Promise<Void> unlinked = Promise.promise();

  @Test
  void keysStayChargedUntilASlowShardHasUnlinkedThem() {
    Invalidator invalidator =
        new Invalidator(
            node.loop(), node.coherence(), new TimelyStore(node.loop(), new SlowShard()), budget);
    Invalidation one = new Invalidation().key("product", "k".repeat(1000));

    Future<Void> confirmed =
        invalidator.invalidate(
            one,
            one.getKeys(),
            0,
            budget.account(Use.INVALIDATIONS, null),
            /* held= */ 0,
            any -> 1,
            Supplier::get);
    cluster.world().await(confirmed);

    assertThat(budget.used()).isGreaterThan(1000);
    unlinked.complete();
    assertThat(budget.used()).isZero();
  }

  private final class SlowShard implements EntryStore {
    @Override
    public Future<ByteBuffer> get(CacheKey key) {
      return NONE.get(key);
    }

    @Override
    public Future<Void> set(CacheKey key, byte[] entry, long lifetime) {
      return NONE.set(key, entry, lifetime);
    }

    @Override
    public Future<Void> unlink(List<CacheKey> keys) {
      return unlinked.future();
    }
  }
}
