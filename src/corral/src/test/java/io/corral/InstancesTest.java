package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many verticles, one node. */
@ExtendWith(VertxExtension.class)
class InstancesTest {
  private final Catalog catalog = new Catalog().put("42", "v1");

  /** A user's verticle. */
  static class Shop extends VerticleBase {
    final Loader<String> loader;
    Corral corral;
    CorralCache<String> cache;

    Shop(Loader<String> loader) {
      this.loader = loader;
    }

    @Override
    public Future<?> start() {
      return Corral.create(vertx, new CorralOptions())
          .onSuccess(
              created -> {
                corral = created;
                cache = corral.cache("product", String.class, Catalog.options(), loader);
              });
    }

    void run(Runnable task) {
      context.runOnContext(run -> task.run());
    }
  }

  @Test
  void eightInstancesShareOneNodeAndOneLocalTier(Vertx vertx) {
    List<Shop> shops = Stream.generate(() -> new Shop(catalog)).limit(8).toList();
    Iterator<Shop> next = shops.iterator();
    result(vertx.deployVerticle(next::next, new DeploymentOptions().setInstances(8)));

    assertThat(Await.results(shops.stream().map(shop -> shop.cache.get("42")).toList()))
        .containsOnly("v1");

    assertThat(catalog.loads()).isOne();
    assertThat(shops.stream().map(shop -> Status.of(shop.corral).getString("node")).distinct())
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void undeployingTheVerticleWhoseCallStartedALoadLeavesNoWaiterBehind(
      boolean perCall, Vertx vertx) {
    Promise<Void> called = Promise.promise();
    // Its timer dies with its verticle, so this load never ends.
    Loader<String> doomed =
        (key, load) -> {
          called.complete();
          return vertx
              .timer(1, TimeUnit.HOURS)
              .transform(any -> Promise.<String>promise().future());
        };
    Shop first = new Shop(doomed);
    Shop second = new Shop(catalog);
    String id = result(vertx.deployVerticle(first));
    result(vertx.deployVerticle(second));
    first.run(
        () -> {
          var unused = perCall ? first.cache.get("42", doomed) : first.cache.get("42");
        });
    result(called.future());
    Future<String> waiting = second.cache.get("42");

    result(vertx.undeploy(id));

    assertThat(result(waiting)).isEqualTo("v1");
    assertThat(result(first.cache.get("43"))).as("through the loader that is left").isNull();
    assertThat(Status.cache(second.corral).getInteger("runningLoads")).isZero();
  }

  @Test
  void nodeOutlivesTheVerticleThatCreatedIt(Vertx vertx) {
    Shop shop = new Shop(catalog);
    String id = result(vertx.deployVerticle(shop));
    result(shop.cache.get("42"));

    result(vertx.undeploy(id));

    CorralCache<String> cache = Corral.of(vertx).cache("product", String.class, Catalog.options());
    assertThat(result(cache.get("42"))).isEqualTo("v1");
    failure(cache.get("43"), ErrorCode.LOAD_FAILED);
    assertThat(
            Bus.refusal(Bus.request(vertx, "corral.product", "get", JsonObject.of("key", "42")))
                .failureType())
        .isEqualTo(ReplyFailure.NO_HANDLERS);
  }

  @Test
  void whenVertxClosesTheNodeOutlastsTheVerticlesThatAreFinishingTheirRequests() {
    Vertx closing = Vertx.vertx();
    Promise<String> lastRead = Promise.promise();
    Shop draining =
        new Shop(catalog) {
          @Override
          public Future<?> stop() {
            return vertx
                .timer(300)
                .compose(later -> cache.invalidate("42"))
                .compose(done -> cache.get("42"))
                .andThen(lastRead::handle)
                .eventually(corral::close);
          }
        };
    result(closing.deployVerticle(draining));

    result(closing.close());

    assertThat(result(lastRead.future())).isEqualTo("v1");
  }

  @Test
  void verticleThatIsRedeployedMayChangeItsOptions(Vertx vertx) {
    for (int round = 1; round <= 3; round++) {
      CorralOptions node = new CorralOptions().setLogWindow(round < 3 ? 10 : 20);
      CacheOptions options = Catalog.options().setTtl(Duration.ofDays(round)).setJitter(0);
      Promise<Entry<String>> read = Promise.promise();
      io.vertx.core.Deployable shop =
          context ->
              Corral.create(vertx, node)
                  .compose(corral -> catalog.on(corral, options).getEntry("42"))
                  .onComplete(read);

      result(vertx.undeploy(result(vertx.deployVerticle(shop))));

      Entry<String> entry = result(read.future());
      assertThat(entry.age().plus(entry.remainingTtl())).hasDays(round);
    }
  }

  @Test
  void redeployingLeavesNoVerticlesBehind(Vertx vertx) {
    for (int i = 0; i < 5; i++) {
      result(vertx.undeploy(result(vertx.deployVerticle(new Shop(catalog)))));
    }

    Await.until(() -> assertThat(vertx.deploymentIDs()).hasSize(1));
  }

  @Test
  void nodeStopsWithTheLastHandleAndCanStartAgain(Vertx vertx) {
    Corral first = result(Corral.create(vertx, new CorralOptions()));
    Corral second = result(Corral.create(vertx, new CorralOptions()));
    CorralCache<String> cache = catalog.on(second);

    result(first.close());
    result(first.close());
    assertThat(result(cache.get("42"))).isEqualTo("v1");
    result(second.close());

    assertThat(failure(cache.get("42"), ErrorCode.OVERLOADED)).hasMessageContaining("closed");
    failure(cache.invalidate("42"), ErrorCode.UNCONFIRMED);
    assertThatThrownBy(() -> Corral.of(vertx)).isInstanceOf(IllegalStateException.class);
    assertThat(result(catalog.on(result(Corral.create(vertx, new CorralOptions()))).get("42")))
        .isEqualTo("v1");
  }

  @Test
  void conflictingOptionsAreRefusedByNameAndTheNodeGoesOn(Vertx vertx) {
    Corral corral = result(Corral.create(vertx, new CorralOptions()));
    CorralCache<String> cache = catalog.on(corral);

    assertThat(failure(Corral.create(vertx, new CorralOptions().setLease(Duration.ofSeconds(3)))))
        .hasMessageStartingWith("lease is 3s here and 2s in an earlier declaration");
    assertThatThrownBy(() -> catalog.on(corral, Catalog.options().setJitter(0)))
        .hasMessageStartingWith("caches.product.jitter is 0.0 here and 0.2");
    assertThatThrownBy(() -> corral.cache("product", Integer.class, Catalog.options()))
        .hasMessageStartingWith("caches.product.codec is JSON of java.lang.Integer");
    assertThatThrownBy(() -> corral.cache("other", String.class, new CacheOptions()))
        .hasMessageStartingWith("caches.other.ttl is missing");
    assertThat(result(cache.get("42"))).isEqualTo("v1");
  }

  @Test
  void clusteredVertxWithoutRedisIsRefused() {
    assertThat(failure(Corral.create(TestCluster.vertx(0), new CorralOptions())))
        .hasMessageStartingWith("redis is missing");
  }
}
