package io.corral;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Noise;
import io.corral.testing.RedisRelay;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real Redis, which one node reaches through a slow link. */
@Tag("slow")
class SlowRedisTest {
  private static final List<String> KEYS = IntStream.range(0, 1000).mapToObj(i -> "k" + i).toList();

  @RegisterExtension final TestCluster cluster = new TestCluster();

  private final RedisRelay proxy = new RedisRelay(cluster.redis());
  private final Catalog catalog = new Catalog().put("42", "v1").put("43", "v1");

  @AfterEach
  void closeProxy() throws IOException {
    proxy.close();
  }

  @Test
  void smallReadBehindLargeValuesGoesElsewhereUntilTheLinkIsClear() {
    String large = Noise.text(20_000);
    KEYS.forEach(key -> catalog.put(key, large));
    CorralCache<String> near = catalog.on(cluster.start(0, cluster.defaults()));
    Await.results(KEYS.stream().map(near::get).toList());
    Corral node = startBehindProxy();
    CorralCache<String> far = catalog.on(node, Catalog.options().setMaxConcurrentLoads(4));
    result(near.get("42"));

    // The large values would take 100 s, which is longer than a test waits.
    proxy.throttle(200_000);
    List<Future<String>> ahead = KEYS.stream().map(far::get).toList();

    assertThat(result(far.getEntry("42")).source()).isEqualTo(Source.PEER);
    assertThat(result(far.getEntry("43")).source()).isEqualTo(Source.ORIGIN);
    assertThat(Await.results(ahead)).containsOnly(large);
    assertThat(Status.count(node, "redis_read_skipped")).isPositive();
    assertThat(Status.cache(node).getJsonArray("recent")).contains("redis_read_skipped");

    proxy.throttle(Long.MAX_VALUE);
    int[] next = {0};
    Await.until(
        () -> {
          String key = "new" + next[0]++;
          result(near.get(key));
          assertThat(result(far.getEntry(key)).source()).isEqualTo(Source.REDIS);
        });
  }

  @Test
  void distantRedisStillAnswersABurst() {
    CorralCache<String> near = catalog.on(cluster.start(0, cluster.defaults()));
    Await.results(KEYS.stream().map(near::get).toList());
    CorralCache<String> far = catalog.on(startBehindProxy());
    proxy.delay(Duration.ofMillis(30));

    Await.results(KEYS.stream().map(far::get).toList());

    assertThat(catalog.loads()).isEqualTo(KEYS.size());
  }

  @Test
  void redisThatIsSlowForEveryCommandFailsNoRead() {
    Corral node = startBehindProxy();
    CorralCache<String> far = catalog.on(node);

    proxy.delay(Duration.ofMillis(300));
    assertThat(result(far.get("42"))).isEqualTo("v1");
    proxy.delay(Duration.ofSeconds(2));
    assertThat(result(far.get("43"))).isEqualTo("v1");

    assertThat(catalog.loads()).isEqualTo(2);
    proxy.delay(Duration.ZERO);
    Await.until(() -> assertThat(result(far.getEntry("43")).source()).isEqualTo(Source.LOCAL));
  }

  private Corral startBehindProxy() {
    Corral node = cluster.start(1, cluster.defaults().setRedis(proxy.url()));
    Status.awaitLease(node, true);
    return node;
  }
}
