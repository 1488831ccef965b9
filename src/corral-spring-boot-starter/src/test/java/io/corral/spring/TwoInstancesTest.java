package io.corral.spring;

import static io.corral.spring.Apps.onAThread;
import static io.corral.spring.Apps.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.corral.Corral;
import io.corral.CorralException;
import io.corral.spring.Shop.Product;
import io.corral.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.reactive.TransactionalOperator;

/** Fresh and Once, in two applications that share a real Redis. */
class TwoInstancesTest {
  private static final Apps APPS = new Apps();
  private static RedisServer redis;
  private static Shop one;
  private static Shop other;
  private static Corral corral;

  private final Rows rows = new Rows();

  @BeforeAll
  static void start() {
    redis = new RedisServer();
    var first =
        start(
            List.of(Shop.class),
            "spring.data.redis.host=127.0.0.1",
            "spring.data.redis.port=" + redis.port());
    one = first.getBean(Shop.class);
    corral = first.getBean(Corral.class);
    other = start(List.of(Shop.class, Container.class)).getBean(Shop.class);
  }

  private static ApplicationContext start(List<Class<?>> beans, String... where) {
    List<String> properties = new ArrayList<>(List.of(where));
    properties.addAll(List.of("spring.application.name=the shop", "corral.failover-overlap=0"));
    return APPS.start(beans, properties.toArray(String[]::new));
  }

  /** What Testcontainers or Docker Compose would give. */
  static class Container implements DataRedisConnectionDetails {
    @Override
    public Standalone getStandalone() {
      return Standalone.of("127.0.0.1", redis.port());
    }
  }

  @AfterAll
  static void stop() {
    APPS.close();
    redis.close();
  }

  @BeforeEach
  void empty() {
    Shop.rows = rows;
    rows.put(1L, "lamp");
    one.evictAll();
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "future", "mono"})
  void stampedeRunsTheMethodOnce(String way) {
    Function<Shop, CompletableFuture<Product>> read =
        switch (way) {
          case "plain" -> shop -> onAThread(() -> shop.product(1));
          case "future" -> shop -> shop.future(1);
          default -> shop -> shop.mono(1).toFuture();
        };
    var gate = rows.hold();
    var reads = List.of(one, other, one, other).stream().map(read).toList();
    awaitTwoReadsOnEach();

    gate.complete(null);

    assertThat(reads).allMatch(got -> result(got).name().equals("lamp"));
    assertThat(rows.reads()).isOne();
  }

  @Test
  void everyCallerOfAFailingMethodGetsItsOwnException() {
    var gate = rows.hold();
    var reads =
        List.of(one, other, one, other).stream()
            .map(shop -> onAThread(() -> shop.checked(1)))
            .toList();
    awaitTwoReadsOnEach();

    gate.complete(null);

    reads.forEach(
        read ->
            assertThatThrownBy(() -> result(read)).cause().isExactlyInstanceOf(IOException.class));
    assertThat(rows.reads()).isEqualTo(4);
  }

  @Test
  void loadThatAnEvictionOvertakesIsNotStored() {
    var gate = rows.hold();
    var slow = onAThread(() -> one.product(1));
    rows.awaitReads(1);
    rows.open();

    other.rename(1, "torch");
    gate.complete(null);

    assertThat(result(slow).name()).isEqualTo("lamp");
    assertThat(List.of(one, other)).allMatch(shop -> shop.product(1).name().equals("torch"));
  }

  @Test
  void putsThatArriveReversedLeaveTheLaterValue() {
    one.save(1, "first", () -> other.save(1, "second", () -> {}));

    assertThat(List.of(one, other)).allMatch(shop -> shop.product(1).name().equals("second"));
  }

  @Test
  void putReachesTheOtherInstanceWithNoLoad() {
    other.product(1);

    one.save(1, "torch", () -> {});

    assertThat(other.product(1).name()).isEqualTo("torch");
    assertThat(rows.reads()).isOne();
  }

  @Test
  void futuresAndMonosWaitForTheirEvictionWithoutBlocking() {
    other.product(1);
    CompletableFuture<Void> due = new CompletableFuture<>();
    var later = one.renameLater(1, "torch", due);

    redis.call("CLIENT", "PAUSE", 60_000, "WRITE");
    due.complete(null);
    var reactively = one.renameReactively(1, "torch").toFuture();
    boolean early = later.isDone() || reactively.isDone();
    redis.call("CLIENT", "UNPAUSE");

    assertThat(early).isFalse();
    result(later);
    result(reactively);
    assertThat(other.product(1).name()).isEqualTo("torch");
  }

  @Test
  void methodInAReactiveTransactionWaitsForItsEarlyEviction() {
    AtomicBoolean ran = new AtomicBoolean();
    var transaction = TransactionalOperator.create(new ReactiveTransactionsTest.Manager());

    redis.call("CLIENT", "PAUSE", 60_000, "WRITE");
    var ended =
        transaction.transactional(one.evictFirstReactively(1, () -> ran.set(true))).toFuture();
    boolean early = ran.get();
    redis.call("CLIENT", "UNPAUSE");

    result(ended);
    assertThat(early).isFalse();
    assertThat(ran).isTrue();
  }

  @Test
  void withoutRedisReadsGoOnAndAnEvictionSaysThatItIsUnconfirmed() {
    try (RedisServer own = new RedisServer();
        Apps apps = new Apps()) {
      Shop shop =
          apps.start(List.of(Shop.class), "corral.redis=" + own.url(), "corral.failover-overlap=0")
              .getBean(Shop.class);
      shop.product(1);

      own.kill();

      assertThatThrownBy(() -> shop.rename(1, "torch"))
          .isInstanceOf(CorralException.class)
          .hasMessageContaining("not confirmed");
      assertThat(shop.product(1).name()).isEqualTo("torch");
    }
  }

  @Test
  void beanMayEvictWhileItsApplicationCloses() {
    other.product(1);
    try (Apps apps = new Apps()) {
      apps.start(
          List.of(Shop.class, Closer.class),
          "corral.redis=" + redis.url(),
          "spring.application.name=the shop",
          "corral.failover-overlap=0");
    }

    assertThat(other.product(1).name()).isEqualTo("closed");
  }

  record Closer(Shop shop) implements DisposableBean {
    @Override
    public void destroy() {
      shop.rename(1, "closed");
    }
  }

  private static void awaitTwoReadsOnEach() {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(corral.inspect("product", "1").await().encode())
                    .containsPattern("\"reads\":2.*\"reads\":2")
                    .contains("following"));
  }
}
