package io.corral.cluster.catalog;

import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Drills 3 to 5.
 *
 * <p>Queries are counted by {@code pg_stat_statements}. Drill 5 locks the table for a second, adds
 * 150 misses, and counts the waiting queries in {@code pg_stat_activity}.
 */
record FaultDrills(
    Stack stack, Visitors visitors, EditDrills edits, Verdicts verdicts, Drill.Plan plan) {
  /** The one node that relays the outbox. The others only measure it. */
  static final int RELAY = 2;

  /** The example's {@code maxConcurrentLoads} for cards. Its pool would allow 20. */
  private static final int LOADS = 8;

  private static final int BURST = 150;

  /** Drill 3. */
  void databaseStops() {
    List<String> cached =
        IntStream.rangeClosed(24_801, 24_900).mapToObj(id -> "/products/" + id).toList();
    Wait.until(
        "the cards are cached",
        () ->
            cached.stream().map(visitors::visit).toList().stream()
                .allMatch(page -> Wait.result(page).fromVarnish()));
    int hotFailures = visitors.hot.failed();
    long hotReads = visitors.hot.reads();

    // A fast shutdown, which keeps the counts of queries.
    stack.postgres.process().endWith("INT");
    long end = System.nanoTime() + plan.outage().toNanos();
    long reads = 0;
    long lost = 0;
    do {
      reads += cached.size();
      lost += cached.stream().map(visitors::get).filter(page -> page.status() != 200).count();
      Wait.pass(Duration.ofSeconds(1));
    } while (System.nanoTime() < end);
    int uncached = visitors.get("/products/24999").status();
    stack.postgres.start();
    Wait.until("an uncached card loads", () -> visitors.get("/products/24999").status() == 200);
    stack.awaitRelay();

    hotFailures = visitors.hot.failed() - hotFailures;
    verdicts.judge(
        lost == 0 && hotFailures == 0,
        "In %d s without a database, %d of %,d reads of 100 cached cards failed, and %d of %,d of the hot one. An uncached card was a %d until it was back.",
        plan.outage().toSeconds(),
        lost,
        reads,
        hotFailures,
        visitors.hot.reads() - hotReads,
        uncached);
  }

  /** Drill 4. */
  void relayStops() {
    Stack.Node relay = stack.nodes.get(RELAY);
    Stack.Node other = stack.nodes.get(0);
    relay.process.stop();
    try (Psql psql = stack.postgres.psql()) {
      Edit edit = Edit.ofPrice(psql, EditDrills.productIn(491));
      edits.prepare(edit);
      edit.commit(psql);
      Wait.until(
          "the metrics show the waiting row", () -> other.metric("corral_outbox_age_seconds") >= 1);
      double backlog = other.metric("corral_outbox_backlog");
      boolean old = visitors.get(edit.paths.get(0)).body().contains(edit.before);
      verdicts.judge(
          backlog == 1,
          "Without a relay, corral_outbox_backlog was %.0f and corral_outbox_age_seconds %.1f. The card was %s.",
          backlog,
          other.metric("corral_outbox_age_seconds"),
          old ? "still old" : "new, having expired");

      relay.restart();
      Duration back = edit.age();
      edits.follow(edit);
      Duration took = edit.age().minus(back);
      Wait.until("the backlog is 0", () -> other.metric("corral_outbox_backlog") == 0);
      verdicts.judge(
          took.compareTo(plan.limit()) < 0,
          "Both pages were new %,d ms after the relay's node was back, and the backlog went to 0.",
          took.toMillis());
    }
  }

  /** Drill 5. */
  void redisRestartsAndANodeDies(Tally tally) {
    Wait.until(
        "the nodes can ride",
        () -> stack.nodes.stream().noneMatch(node -> node.status().ride().isZero()));
    stack.redis.process().stop();
    Wait.until(
        "the nodes ride",
        () -> stack.nodes.stream().allMatch(node -> node.metric("corral_lease_riding") == 1));
    int withoutRedis = mostQueriesInABurst(Stack.PRODUCTS + 1);
    stack.redis.start();
    stack.awaitRelay();

    // Of the two that do not relay, the one that purges Varnish, if either does.
    stack.nodes.get(stack.nodes.get(0).metric("corral_edge_purging") == 1 ? 0 : 1).process.kill();
    int withoutANode = mostQueriesInABurst(Stack.PRODUCTS + 1 + BURST);
    try (Psql psql = stack.postgres.psql()) {
      Edit edit = Edit.ofPrice(psql, EditDrills.productIn(492));
      edits.prepare(edit);
      edit.commit(psql);
      Duration took = edits.follow(edit).lastOld();
      verdicts.judge(
          took.compareTo(plan.limit()) < 0,
          "An edit after the kill took %,d ms to replace the old pages.",
          took.toMillis());
    }

    int limit = Stack.NODES * LOADS;
    verdicts.judge(
        Math.min(withoutRedis, withoutANode) > 0
            && withoutRedis <= limit
            && withoutANode <= limit - LOADS,
        "With the table locked and %d more misses, the most card queries at once were %d without Redis and %d without a node. The limits are %d and %d.",
        BURST,
        withoutRedis,
        withoutANode,
        limit,
        limit - LOADS);
    verdicts.judge(tally.failed() == 0, "%d reads failed.", tally.failed());
  }

  /** A query takes too little time to pile up by itself, so this makes them wait for a second. */
  private int mostQueriesInABurst(int firstAbsent) {
    try (Psql locker = stack.postgres.psql();
        Psql counter = stack.postgres.psql()) {
      locker.run("BEGIN; LOCK products;");
      List<Future<Page>> burst =
          IntStream.range(0, BURST)
              .mapToObj(i -> visitors.visit("/products/" + (firstAbsent + i)))
              .toList();
      int most = 0;
      for (long end = System.nanoTime() + 1_000_000_000; System.nanoTime() < end; ) {
        Wait.pass(Duration.ofMillis(50));
        most =
            Math.max(
                most,
                Integer.parseInt(
                    counter.run(
                        "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND "
                            + Drill.IS_CARD_QUERY
                            + ";")));
      }
      locker.run("COMMIT;");
      Wait.result(Future.all(burst));
      return most;
    }
  }
}
