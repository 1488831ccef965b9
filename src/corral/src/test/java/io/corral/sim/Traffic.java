package io.corral.sim;

import io.corral.CacheOptions;
import io.corral.impl.coherence.Records;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** What invalidations cost a simulated cluster without faults, made one at a time. */
final class Traffic {
  private static final int INVALIDATIONS = 1000;
  private static final int IDLE_SECONDS = 10;

  private final SimCluster cluster;
  private long messages;
  private long recordsAndAcks;

  private Traffic(int nodes) {
    cluster = SimCluster.settled(nodes, new CacheOptions().setTtl(Duration.ofHours(1)));
    cluster.bus().filters().add(this::count);
  }

  /** A Markdown table, with a row for each size of cluster. */
  static String table(List<Integer> sizes) {
    StringBuilder table =
        new StringBuilder(
            "| Simulated nodes | Median ms to confirm | p99 | Messages an invalidation"
                + " | Messages an idle second | Syncs an idle second |\n|---|--:|--:|--:|--:|--:|\n");
    sizes.forEach(nodes -> table.append(new Traffic(nodes).row()));
    return table.toString();
  }

  private boolean count(long from, long to, Object message) {
    messages++;
    // An ack is an empty reply.
    if (message == null || message instanceof Records) {
      recordsAndAcks++;
    }
    return false;
  }

  private String row() {
    long syncsBefore = syncs();
    cluster.world().run(World.seconds(IDLE_SECONDS));
    long idleSyncs = syncs() - syncsBefore;
    long idleMessages = messages;
    recordsAndAcks = 0;
    long[] nanos = new long[INVALIDATIONS];
    Arrays.setAll(nanos, this::invalidate);
    Arrays.sort(nanos);
    return String.format(
        Locale.ROOT,
        "| %d | %.2f | %.2f | %.2f | %,d | %,d |%n",
        cluster.nodes().size(),
        nanos[INVALIDATIONS / 2] / 1e6,
        nanos[INVALIDATIONS * 99 / 100] / 1e6,
        (double) recordsAndAcks / INVALIDATIONS,
        idleMessages / IDLE_SECONDS,
        idleSyncs / IDLE_SECONDS);
  }

  /** Returns the time that it took, once sure that it ended another node's copy. */
  private long invalidate(int number) {
    int size = cluster.nodes().size();
    String key = "key" + number;
    int reader = (number + 1) % size;
    long counted = recordsAndAcks;
    cluster.get(reader, key);
    // Until the election's last messages have arrived.
    cluster.world().run(World.millis(10));
    recordsAndAcks = counted;
    if (cluster.node(reader).hit(key) == null) {
      throw new AssertionError(key + " was not cached");
    }
    long start = cluster.world().now();
    Future<Void> confirmed = cluster.world().await(cluster.node(number % size).invalidate(key));
    if (confirmed.failed() || cluster.node(reader).hit(key) != null) {
      throw new AssertionError(key + " was not invalidated", confirmed.cause());
    }
    return cluster.world().now() - start;
  }

  private long syncs() {
    return cluster.nodes().stream().mapToLong(node -> node.link().syncsSent()).sum();
  }
}
