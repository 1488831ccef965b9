package io.corral.cluster;

import static io.corral.WriteMode.BEHIND;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.chaos.Recovery;
import io.corral.cluster.history.Event.Arrival;
import io.corral.cluster.history.History;
import io.corral.cluster.history.Journal;
import io.corral.cluster.history.StockChecker;
import io.corral.cluster.http.Warehouse;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.Stocks;
import io.corral.cluster.redis.Member;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * A fault in the middle of 10,000 queued writes from three JVMs, judged by what the origin got. The
 * writes come in quarters of 500 keys. The origin holds up the second, and the fault meets the
 * third. The order of the tests only saves replacing the node that is killed.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WriteBehindTest {
  private static final int KEYS_A_QUARTER = 500;
  private static final int KEYS_A_CALL = 100;
  private static final int WRITES_A_KEY = 5;
  private static final AtomicInteger tests = new AtomicInteger();

  private static Cluster cluster;
  private static Stocks stocks;
  private static Warehouse warehouse;

  private final String prefix = tests.incrementAndGet() + "-";
  private final List<Program> writers = new CopyOnWriteArrayList<>();
  private Path directory;
  private Journal journal;
  private Program drainer;

  @BeforeAll
  static void startCluster() {
    // A write that the origin holds must not time out, or the lease could pass to another node.
    cluster =
        new Cluster(
            "behind",
            ClusterSetup.on(RedisKind.STANDALONE)
                .withCache("loadTimeout", Wait.TIMEOUT.toSeconds() + "s"));
    stocks = new Stocks(cluster);
    warehouse = cluster.warehouse();
    stocks.prepareRedis();
    RedisServer redis = cluster.redis().primary().server();
    redis.text("CONFIG", "SET", "appendfsync", "always");
    redis.text("CONFIG", "REWRITE");
    Wait.until(
        "Redis has made its append-only file",
        () ->
            redis.info("aof_rewrites").equals("1")
                && redis.info("aof_rewrite_in_progress").equals("0"));
  }

  @BeforeEach
  void writeHalfAndLeaveABacklog() throws IOException {
    writers.addAll(cluster.nodes(3));
    Recovery.await(cluster);
    directory = Files.createTempDirectory(cluster.processes().directory(), "history-");
    journal = new Journal(directory, "origin");
    warehouse.setWitness(journal::add);
    writers.forEach(node -> stocks.open(node, BEHIND, directory));

    Wait.result(writeQuarter(0));
    warehouse.hold(node -> true);
    Wait.result(writeQuarter(500));
    Wait.until("a batch is on its way to the origin", () -> !warehouse.heldFrom().isEmpty());
    List<String> senders = warehouse.heldFrom();
    String name = senders.get(senders.size() - 1);
    drainer = writers.stream().filter(node -> node.name().equals(name)).findAny().orElseThrow();
    assertThat(stocks.backlog()).isGreaterThanOrEqualTo(KEYS_A_QUARTER);
  }

  @AfterEach
  void closeTheHistory() {
    warehouse.release();
    cluster.nodes().forEach(node -> node.process().signal("CONT"));
    cluster.nodes().forEach(node -> stocks.close(node, BEHIND));
    warehouse.setWitness(arrival -> {});
    journal.close();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Test
  @Order(1)
  void killedRedisLosesAndReordersNothing() {
    Member redis = cluster.redis().primary();
    Future<?> underWay = writeQuarter(1000);

    redis.process().kill();
    redis.restart();
    warehouse.release();
    Wait.result(writeLastQuarter());
    Wait.result(underWay);

    assertAllWritesArrivedInOrder();
  }

  @Test
  @Order(2)
  void frozenDrainerIsTakenOverAndWakesWithoutUndoingAWrite() {
    Future<?> underWay = writeQuarter(1000);

    writers.remove(drainer);
    drainer.process().signal("STOP");
    assertThatAnotherNodeDrains();
    warehouse.release();
    drainer.process().signal("CONT");
    Wait.result(underWay);
    // Its own write comes after whatever it had left to do when it woke.
    writers.clear();
    writers.add(drainer);
    Wait.result(write(List.of(prefix + "awake"), 1, 0));

    assertAllWritesArrivedInOrder();
  }

  @Test
  @Order(3)
  void killedDrainerLosesAndReordersNothing() {
    Future<?> underWay = writeQuarter(1000);

    writers.remove(drainer);
    drainer.process().kill();
    assertThatAnotherNodeDrains();
    warehouse.release();
    Wait.result(underWay);

    assertAllWritesArrivedInOrder();
  }

  /** The old drainer's batch stays held, so it cannot make up for one that the new has missed. */
  private void assertThatAnotherNodeDrains() {
    long struck = System.nanoTime();
    warehouse.hold(drainer.name()::equals);
    Wait.result(writeLastQuarter());

    assertThat(drainedSoundly().all(Arrival.class).filter(arrival -> arrival.began() > struck))
        .hasSizeGreaterThanOrEqualTo(KEYS_A_QUARTER);
  }

  private void assertAllWritesArrivedInOrder() {
    assertThat(drainedSoundly().accepted(BEHIND).count()).isGreaterThanOrEqualTo(10_000);
  }

  private History drainedSoundly() {
    stocks.awaitDrained(journal);
    History history = History.soFar(directory);
    assertThat(StockChecker.check(history)).as("in %s", directory).isEmpty();
    return history;
  }

  /** Half of the backlog's keys get newer writes. Those of the other half cannot hide a loss. */
  private Future<?> writeLastQuarter() {
    return writeQuarter(750);
  }

  private Future<?> writeQuarter(int firstKey) {
    return Future.all(
        IntStream.iterate(
                firstKey, from -> from < firstKey + KEYS_A_QUARTER, from -> from + KEYS_A_CALL)
            .mapToObj(this::writeEachKeyInTurns)
            .toList());
  }

  private Future<?> writeEachKeyInTurns(int from) {
    List<String> keys =
        IntStream.range(from, from + KEYS_A_CALL).mapToObj(i -> prefix + i).toList();
    Future<?> turns = succeededFuture();
    for (int i = 0; i < WRITES_A_KEY; i++) {
      int turn = i;
      turns = turns.compose(previous -> write(keys, turn, from / KEYS_A_CALL + turn));
    }
    return turns;
  }

  /** As a client would, it takes the writes that were not accepted to the next node. */
  private Future<Void> write(List<String> keys, int turn, int attempt) {
    List<Program> nodes = List.copyOf(writers);
    Program node = nodes.get(attempt % nodes.size());
    String query =
        keys.stream()
            .map(key -> "&key=" + key + ((key.hashCode() + turn) % 4 == 0 ? "&remove=" + key : ""))
            .collect(joining());
    return node.commands()
        .get("/stock/write?mode=" + BEHIND + query)
        .map(reply -> reply.body().toJsonArray().stream().map(String.class::cast).toList())
        .recover(failure -> writers.contains(node) ? failedFuture(failure) : succeededFuture(keys))
        .compose(left -> left.isEmpty() ? succeededFuture() : write(left, turn, attempt + 1));
  }
}
