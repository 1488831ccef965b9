package io.corral.cluster.nodes;

import io.corral.WriteMode;
import io.corral.cluster.history.Event;
import io.corral.cluster.history.Journal;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.programs.Stock;
import io.corral.cluster.redis.Member;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import java.nio.file.Path;

/** The nodes' caches that write to the warehouse, and the queue that one of them has in Redis. */
public final class Stocks {
  private static final String QUEUE =
      "corral:" + Cluster.NAMESPACE + ":{" + Stock.BEHIND + "}:queue";

  private final Cluster cluster;

  public Stocks(Cluster cluster) {
    this.cluster = cluster;
  }

  /**
   * Sets what write-behind requires on every server, until that restarts. None waits for a busy
   * disk, which could bring on a failover.
   */
  public void prepareRedis() {
    cluster.redis().members().stream()
        .map(Member::server)
        .filter(server -> !server.info("redis_mode").equals("sentinel"))
        .forEach(
            server ->
                server.text(
                    "CONFIG",
                    "SET",
                    "appendonly",
                    "yes",
                    "appendfsync",
                    "no",
                    "maxmemory-policy",
                    "noeviction"));
  }

  /** Declares the cache on a node, which adds its calls to the history in the directory. */
  public void open(Program node, WriteMode mode, Path history) {
    node.call(
        "/stock/open?mode=%s&port=%d&history=%s"
            .formatted(mode, cluster.warehouse().port(), Endpoint.segment(history.toString())));
  }

  /** Returns once the calls of its traffic have ended. The node goes on draining the queue. */
  public void close(Program node, WriteMode mode) {
    node.call("/stock/close?mode=" + mode);
  }

  /** How many writes are queued, by Redis's own word. */
  public int backlog() {
    RedisServer redis = cluster.redis().primary().server();
    return Integer.parseInt(redis.text("XLEN", QUEUE));
  }

  /** Waits until the queue is empty, and says so in the history. */
  public void awaitDrained(Journal journal) {
    long began = System.nanoTime();
    Wait.until("the queue of writes is empty", () -> cluster.redis().isSettled() && backlog() == 0);
    journal.add(new Event.Drain("redis", began, System.nanoTime()));
  }
}
