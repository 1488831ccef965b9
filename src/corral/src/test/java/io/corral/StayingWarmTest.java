package io.corral;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** With no option set, the everyday work on a Redis loads nothing again. */
@Tag("slow")
class StayingWarmTest {
  private static final String CONTROL = "corral:shop:control";
  private static final List<String> KEYS = IntStream.range(0, 1000).mapToObj(i -> "k" + i).toList();

  @RegisterExtension final TestCluster cluster = new TestCluster("--repl-diskless-sync-delay", "0");
  @TempDir Path scratch;
  private final Catalog catalog = new Catalog();

  @Test
  void backupKeepsTheLogEvenWhileNoNodeRuns() throws Exception {
    result(fill().close());

    backUp();

    assertThat(loadsOfANewNode()).isZero();
  }

  @Test
  void firstReplicaKeepsTheLog() {
    Corral node = fill();
    Object before = cluster.redis().call("HMGET", CONTROL, "server");

    try (RedisServer replica = new RedisServer()) {
      replica.follow(cluster.redis());
      Await.until(
          () -> assertThat(cluster.redis().call("HMGET", CONTROL, "server")).isNotEqualTo(before));
    }

    assertThat(result(on(node).getEntry("k1")).source()).isEqualTo(Source.LOCAL);
    assertThat(loadsOfANewNode()).isZero();
  }

  @Test
  void backupDoesNotHideThatTheServerHasBeenAReplica() throws Exception {
    result(fill().close());
    cluster.redis().call("REPLICAOF", "127.0.0.1", cluster.redis().port());
    cluster.redis().call("REPLICAOF", "NO", "ONE");

    backUp();

    assertThat(cluster.redis().call("INFO", "replication").toString())
        .contains("master_replid2:0000000000");
    assertThat(loadsOfANewNode()).isEqualTo(KEYS.size());
  }

  @Test
  void millionInvalidationsEndOnlyTheirOwnEntriesAndTakeBoundedMemory() {
    Corral node = fill();
    catalog.put("k7", "edited");
    // By its tag, so that its entry stays in Redis.
    result(node.invalidateTag("of k7"));

    for (int from = 0; from < 1_000_000; from += 50_000) {
      Invalidation others = new Invalidation();
      IntStream.range(from, from + 50_000).forEach(i -> others.key("import", "row" + i));
      result(node.invalidate(others));
    }
    assertThat(Status.position(node)).isGreaterThan(1_000_000);
    result(node.close());

    assertThat(loadsOfANewNode()).isBetween(1, 10);
    assertThat(result(on(cluster.start(1, cluster.defaults())).get("k7"))).isEqualTo("edited");
    assertThat((Long) cluster.redis().call("MEMORY", "USAGE", CONTROL, "SAMPLES", 0))
        .isLessThan(45L << 20);
  }

  private CorralCache<String> on(Corral node) {
    return node.cache(
        "product",
        String.class,
        Catalog.options(),
        (key, load) -> {
          load.tag("of " + key);
          return catalog.load(key, load);
        });
  }

  private Corral fill() {
    KEYS.forEach(key -> catalog.put(key, "v1"));
    Corral node = cluster.start(0, cluster.defaults());
    result(on(node).getAll(KEYS));
    return node;
  }

  private int loadsOfANewNode() {
    int before = catalog.loads();
    result(on(cluster.start(1, cluster.defaults())).getAll(KEYS));
    return catalog.loads() - before;
  }

  private void backUp() throws IOException, InterruptedException {
    String id = "master_replid:" + cluster.redis().call("HGET", CONTROL, "server");
    Process backup =
        new ProcessBuilder(
                "redis-cli", "-p", "" + cluster.redis().port(), "--rdb", scratch + "/backup.rdb")
            .redirectErrorStream(true)
            .redirectOutput(scratch.resolve("output").toFile())
            .start();
    assertThat(backup.waitFor()).isZero();
    assertThat(cluster.redis().call("INFO", "replication").toString()).doesNotContain(id);
  }
}
