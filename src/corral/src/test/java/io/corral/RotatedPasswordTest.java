package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Context;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A password that comes from a supplier, on every kind of Redis. */
@Tag("slow")
class RotatedPasswordTest {
  @RegisterExtension
  @Order(1)
  final RedisFleet fleet = new RedisFleet();

  @RegisterExtension
  @Order(2)
  final TestCluster cluster = new TestCluster();

  private final AtomicReference<Supplier<String>> token = new AtomicReference<>(() -> "s3cret-1");

  @ParameterizedTest
  @EnumSource
  void connectionsThatAreClosedComeBackWithTheNewPassword(RedisConfig.Type type) {
    List<RedisServer> servers =
        type == RedisConfig.Type.CLUSTER ? fleet.cluster(5000) : List.of(fleet.server());
    List<RedisServer> endpoints =
        type == RedisConfig.Type.SENTINEL ? fleet.sentinelsOf(servers.get(0)) : servers;
    List<RedisServer> all = Stream.concat(servers.stream(), endpoints.stream()).toList();
    all.forEach(server -> expireAllBut(server, "s3cret-1"));
    Corral node = start(fleet.config(type, endpoints));
    Status.awaitLease(node, true);

    token.set(() -> Context.isOnEventLoopThread() ? "on a loop" : "s3cret-2");
    all.forEach(server -> expireAllBut(server, "s3cret-2"));

    CorralCache<String> cache = new Catalog().on(node);
    int[] next = {0};
    for (RedisServer server : servers) {
      Await.until(
          () -> {
            result(cache.get("k" + next[0]++));
            assertThat(server.calls("set")).isPositive();
          });
    }
    assertThat(Status.of(node).encode()).doesNotContain("s3cret");
  }

  @Test
  void supplierThatFailsIsNamedWithoutItsSecretAndAskedAgain() {
    RedisServer server = fleet.server();
    expireAllBut(server, "s3cret-1");
    Corral node = start(new RedisConfig(server.url()));

    token.set(
        () -> {
          throw new IllegalStateException("s3cret-2 is not valid yet");
        });
    expireAllBut(server, "s3cret-2");
    awaitTrouble(node, "the supplier of redis.password threw java.lang.IllegalStateException");
    assertThat(Status.of(node).encode()).doesNotContain("s3cret");
    token.set(() -> null);
    awaitTrouble(node, "returned null");
    token.set(() -> " ");
    awaitTrouble(node, "returned empty text");
    Semaphore hang = new Semaphore(0);
    token.set(
        () -> {
          hang.acquireUninterruptibly();
          return "s3cret-2";
        });
    awaitTrouble(node, "gave no answer in 2s");
    Status.awaitLease(node, false);

    token.set(() -> "s3cret-2");

    Status.awaitLease(node, true);
    hang.release(100);
  }

  @Test
  void verticlesShareANodeIfBothHaveASupplier() {
    RedisServer server = fleet.server();
    expireAllBut(server, "s3cret-1");
    RedisConfig fixed = new RedisConfig(server.url()).setUser("app").setPassword("s3cret-1");
    start(fixed);

    cluster.start(0, options(new RedisConfig(fixed).setPasswordSupplier(() -> "s3cret-1")));

    assertThat(failure(Corral.create(TestCluster.vertx(0), options(fixed))))
        .hasMessageStartingWith("redis.password differs");
  }

  private Corral start(RedisConfig config) {
    return cluster.start(
        0,
        options(
            new RedisConfig(config).setUser("app").setPasswordSupplier(() -> token.get().get())));
  }

  private static CorralOptions options(RedisConfig config) {
    CorralOptions options = new CorralOptions().setNamespace("shop").setRedis(config);
    return config.getType() == RedisConfig.Type.STANDALONE
        ? options
        : options.setFailoverOverlap(Duration.ofSeconds(3));
  }

  /** As a provider does when a token's time is up. */
  private static void expireAllBut(RedisServer server, String password) {
    assertThat(server.call("ACL", "SETUSER", "app", "reset", "on", ">" + password, "~*", "+@all"))
        .isEqualTo("OK");
    server.call("CLIENT", "KILL", "USER", "app");
  }

  private static void awaitTrouble(Corral node, String words) {
    Await.until(
        () ->
            assertThat(Status.of(node).getJsonObject("lease").getString("trouble"))
                .contains(words));
  }
}
