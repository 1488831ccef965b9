package io.corral.cluster.catalog;

import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Drills 3 to 5.
 *
 * <p>Queries are counted by {@code pg_stat_statements}. Drill 5 locks the table for a second, adds
 * 150 misses, and counts the waiting queries in {@code pg_stat_activity}.
 */
record FaultDrills(
    Stack stack, Visitors visitors, EditDrills edits, CatalogVerdicts verdicts, Drill.Plan plan) {
  /** The example's {@code maxLag}. */
  private static final Duration MAX_LAG = Duration.ofSeconds(5);

  /** The example's {@code maxConcurrentLoads} for cards. Its pool would allow 20. */
  private static final int LOADS = 8;

  private static final int BURST = 150;

  private static final String END_THE_READER =
      "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE active;";

  /** Drill 3. With the stream late, the cards expire, and only their stale windows keep them. */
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
    stack.postgres.stop();
    long stoppedAt = System.nanoTime();
    awaitLate(true);
    long end = System.nanoTime() + plan.outage().toNanos();
    long reads = 0;
    long lost = 0;
    do {
      reads += cached.size();
      lost += cached.stream().map(visitors::get).filter(page -> page.status() != 200).count();
      Wait.pass(Duration.ofSeconds(1));
    } while (System.nanoTime() < end);
    // Varnish's copies could hide that the nodes have none.
    List<Page> fromANode = cached.stream().map(stack.nodes.get(0).visitors::get).toList();
    long stale =
        fromANode.stream()
            .filter(page -> page.status() == 200 && page.header("Cache-Status").contains("ttl=-"))
            .count();
    Duration outage = Duration.ofNanos(System.nanoTime() - stoppedAt);
    int uncached = visitors.get("/products/24999").status();
    stack.postgres.start();
    Wait.until("an uncached card loads", () -> visitors.get("/products/24999").status() == 200);
    stack.awaitStream();

    hotFailures = visitors.hot.failed() - hotFailures;
    verdicts.judge(
        lost == 0 && hotFailures == 0,
        "In %d s without a database, %d of %,d reads of 100 cached cards failed, and %d of %,d of the hot one. An uncached card was a %d until it was back.",
        outage.toSeconds(),
        lost,
        reads,
        hotFailures,
        visitors.hot.reads() - hotReads,
        uncached);
    verdicts.judge(
        stale == cached.size(),
        "A node served %d of those cards itself, and marked them as stale.",
        stale);
  }

  /** Drill 4. No node can read the slot while the role lacks the right. */
  void streamStops() {
    try (Psql psql = stack.postgres.psql()) {
      Edit edit = Edit.ofPrice(psql, EditDrills.productIn(491));
      edits.prepare(edit);
      psql.run("ALTER ROLE shop NOREPLICATION;");
      Wait.until("nobody reads the slot", () -> psql.run(END_THE_READER).isEmpty());
      double delivered = sum("corral_changes_transactions_total");

      edit.begin();
      Future<Page> saved =
          visitors.send(
              HttpMethod.POST,
              "/admin",
              Map.of("Origin", stack.url("")),
              "id=" + edit.product + "&price=" + edit.newPrice());
      Duration took = edits.follow(edit).lastOld();
      awaitLate(true);
      verdicts.judge(
          took.compareTo(MAX_LAG.plus(plan.limit())) < 0,
          "Without a reader, corral_changes_late was 1 on every node, and the old pages lasted %,d ms. maxLag is %d s.",
          took.toMillis(),
          MAX_LAG.toSeconds());
      verdicts.judge(
          visitors.get(Wait.result(saved).header("Location")).body().contains("the old price"),
          "The admin page must warn that pages may show the old price.");

      psql.run("ALTER ROLE shop REPLICATION;");
      long allowedAt = System.nanoTime();
      stack.awaitStream();
      Duration back = Duration.ofNanos(System.nanoTime() - allowedAt);
      awaitLate(false);
      verdicts.judge(
          back.compareTo(plan.limit()) < 0 && sum("corral_changes_transactions_total") > delivered,
          "A barrier passed %,d ms after the right was given back, and the edit had waited in the slot.",
          back.toMillis());
    }
  }

  /** Drill 5. */
  void redisRestartsAndANodeDies(Tally tally, Audits audits) {
    Wait.until(
        "the nodes can ride",
        () -> stack.nodes.stream().noneMatch(node -> node.status().ride().isZero()));
    stack.redis.process().stop();
    Wait.until(
        "the nodes ride",
        () -> stack.nodes.stream().allMatch(node -> node.metric("corral_lease_riding") == 1));
    int withoutRedis = mostQueriesInABurst(Stack.PRODUCTS + 1);
    stack.redis.start();
    stack.awaitStream();

    Stack.Node purging =
        stack.nodes.stream()
            .max(Comparator.comparingDouble(node -> node.metric("corral_edge_purging")))
            .orElseThrow();
    boolean wasReading = purging.metric("corral_changes_reading") == 1;
    audits.collect(purging);
    purging.process.kill();
    int withoutANode = mostQueriesInABurst(Stack.PRODUCTS + 1 + BURST);
    try (Psql psql = stack.postgres.psql()) {
      Edit edit = Edit.ofPrice(psql, EditDrills.productIn(492));
      edits.prepare(edit);
      edit.commit(psql);
      Duration took = edits.follow(edit).lastOld();
      verdicts.judge(
          took.compareTo(plan.limit()) < 0,
          "After the kill of the node that purged Varnish%s, an edit took %,d ms to replace the old pages.",
          wasReading ? " and read the slot" : "",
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

  private void awaitLate(boolean late) {
    Wait.until(
        "the stream is " + (late ? "late" : "on time") + " on every node",
        () -> sum("corral_changes_late") == (late ? Stack.NODES : 0));
  }

  private double sum(String metric) {
    return stack.nodes.stream().mapToDouble(node -> node.metric(metric)).sum();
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
