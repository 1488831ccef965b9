package io.corral;

import static io.corral.testing.Await.result;
import static io.corral.testing.Catalog.options;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.TestCluster;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class ListenersTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog().put("42", "v1");
  private final List<String> heard = new CopyOnWriteArrayList<>();
  private final CorralListener listener =
      new CorralListener() {
        @Override
        public void onLoad(String cache, String key, Duration took, Throwable failure) {
          note("load " + cache + " " + key + (failure == null ? "" : " failed"));
        }

        @Override
        public void onEviction(String cache, String key) {
          note("eviction " + cache + " " + key);
        }

        @Override
        public void onInvalidation(Invalidation what) {
          note(
              "invalidation " + what.getKeys() + what.getTags() + what.getCaches() + what.isSoft());
        }

        private void note(String event) {
          heard.add(Vertx.currentContext() == null ? event : "on a context: " + event);
        }
      };

  @Test
  void itHearsItsNodesLoadsAndEvictions() {
    Corral node = cluster.start(0);
    result(node.addListener(listener));
    CorralCache<String> cache =
        node.cache(
            "small",
            String.class,
            options().setLocalMaxSize(1024),
            (key, load) ->
                key.equals("bad") ? failedFuture("no") : succeededFuture("x".repeat(2000)));

    Await.failure(cache.get("bad"));
    result(cache.get("big"));

    awaitHeard("load small bad failed", "load small big", "eviction small big");
  }

  @Test
  void itHearsEveryNodesInvalidationsAndWritesByName() {
    List<Corral> nodes = cluster.startNodes(2);
    CorralCache<String> remote = catalog.on(nodes.get(1));
    // After this one, its sender takes the other node to have no listener.
    result(remote.invalidate("before"));
    result(nodes.get(0).status());
    result(nodes.get(0).addListener(listener));

    result(remote.invalidate("42"));
    result(remote.update("7", () -> succeededFuture("v2")));
    result(nodes.get(1).invalidate(new Invalidation().keys("product", keys(10_000)).tag("sale")));
    Await.until(() -> assertThat(heard).hasSize(3));
    result(nodes.get(0).invalidate(new Invalidation().tag("own").soft()));

    awaitHeard(
        "invalidation {product=[42]}[][]false",
        "invalidation {product=[7]}[][]false",
        "invalidation {}[sale][product]false",
        "invalidation {}[own][]true");
  }

  @Test
  void oneThatHangsOrThrowsHarmsNothingAndLearnsWhatItMissed() {
    Corral node = cluster.start(0, cluster.options().setMaxMemory(16 << 20));
    Promise<Void> gate = Promise.promise();
    AtomicLong events = new AtomicLong();
    AtomicLong missed = new AtomicLong();
    result(
        node.addListener(
            new CorralListener() {
              @Override
              public void onLoad(String cache, String key, Duration took, Throwable failure) {
                events.incrementAndGet();
                result(gate.future());
                throw new IllegalStateException("the listener is broken");
              }

              @Override
              public void onMissed(long count) {
                missed.addAndGet(count);
              }
            }));

    result(catalog.on(node).getAll(keys(3000)));
    result(node.addListener(listener));
    result(node.invalidateTag("sale"));
    awaitHeard("invalidation {}[sale][]false");
    gate.complete();

    Await.until(() -> assertThat(events.get() + missed.get()).isEqualTo(3001));
    assertThat(events).hasValueBetween(500L, 2000L);
  }

  @Test
  void itEndsWhenItIsRemovedOrItsVerticleIs() {
    Corral node = cluster.start(0);
    String verticle = cluster.deploy(0, context -> node.addListener(listener), new JsonObject());
    result(node.invalidateTag("a"));
    awaitHeard("invalidation {}[a][]false");

    result(TestCluster.vertx(0).undeploy(verticle));
    result(node.invalidateTag("b"));
    result(node.addListener(listener));
    result(node.invalidateTag("c"));
    awaitHeard("invalidation {}[a][]false", "invalidation {}[c][]false");

    node.removeListener(listener);
    result(node.invalidateTag("d"));
    result(node.addListener(listener));
    result(node.invalidateTag("e"));
    awaitHeard(
        "invalidation {}[a][]false", "invalidation {}[c][]false", "invalidation {}[e][]false");
  }

  private void awaitHeard(String... events) {
    Await.until(() -> assertThat(heard).containsExactly(events));
  }

  private static List<String> keys(int count) {
    return IntStream.range(0, count).mapToObj(i -> "k" + i).toList();
  }
}
