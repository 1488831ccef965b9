package io.corral;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.redeployed.Storefront;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node holds of its users, and for how long. */
@ExtendWith(VertxExtension.class)
@Tag("slow")
class FootprintTest {
  private Vertx vertx;

  /** A verticle with a class loader of its own. */
  private record Deployed(String id, ClassLoader classes, Function<String, Future<?>> items) {
    Object item() {
      Object item = result(items.apply("lamp"));
      assertThat(item.getClass().getClassLoader()).isSameAs(classes);
      return item;
    }
  }

  @BeforeEach
  void start(Vertx vertx) {
    this.vertx = vertx;
  }

  @Test
  void threadsThatEachDeclareACacheLeaveOneLoaderAndWriterAndNoThread() throws Exception {
    Corral corral = result(Corral.create(vertx, new CorralOptions()));
    List<WeakReference<Object>> left = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      declareOnANewThread(corral, left);
    }

    awaitCollected(left.subList(0, left.size() - 2));
    assertThat(result(corral.cache("product", String.class, Catalog.options()).get("new")))
        .isNull();
  }

  @Test
  void loaderOfABorrowedHandleGoesWithItsNode() {
    Corral corral = result(Corral.create(vertx, new CorralOptions()));
    Catalog catalog = new Catalog();
    WeakReference<Object> loader = new WeakReference<>(catalog);
    result(catalog.on(Corral.of(vertx)).get("42"));
    catalog = null;

    result(corral.close());

    awaitCollected(List.of(loader));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void verticleFromANewClassLoaderGetsItsOwnClassesAndTheOldOnesGo(boolean json) throws Exception {
    // Or Vert.x would start this thread's event loop from the verticle, which it would then hold.
    result(vertx.timer(1));
    Deployed old = deploy(JsonObject.of("json", json));
    assertThat(old.item()).isSameAs(old.item());
    Deployed next = deploy(JsonObject.of("json", json));

    for (int hit = 0; hit < 3; hit++) {
      assertThat(next.item()).hasToString(old.item().toString());
    }
    result(vertx.undeploy(old.id()));
    WeakReference<Object> classes = new WeakReference<>(old.classes());
    old = null;

    Await.until(() -> assertThat(next.item()).isSameAs(next.item()));
    JsonObject item =
        result(Corral.of(vertx).status()).getJsonObject("caches").getJsonObject("item");
    assertThat(item.getJsonObject("counts").getLong("load_found")).isOne();
    awaitCollected(List.of(classes));
  }

  @Test
  void templateOfAMutableValueGoesWithItsVerticlesClasses() throws Exception {
    result(vertx.timer(1));
    Deployed old = deploy(JsonObject.of("mutable", true));
    // Enough for the JVM to compile the copying for this class.
    for (int hit = 0; hit < 200; hit++) {
      assertThat(old.item()).isNotSameAs(old.item());
    }
    Deployed next = deploy(JsonObject.of("mutable", true));
    assertThat(next.item()).isNotSameAs(next.item());

    result(vertx.undeploy(old.id()));
    WeakReference<Object> classes = new WeakReference<>(old.classes());
    old = null;

    awaitCollected(List.of(classes));
    assertThat(next.item()).isNotSameAs(next.item());
  }

  @Test
  void instancesOfOneVerticleShareTheirValuesThoughEachHasItsOwnCodec() {
    List<Storefront> instances = List.of(new Storefront(), new Storefront());
    DeploymentOptions options = new DeploymentOptions().setConfig(JsonObject.of("json", false));
    instances.forEach(instance -> result(vertx.deployVerticle(instance, options)));

    assertThat(result(instances.get(0).apply("lamp")))
        .isSameAs(result(instances.get(1).apply("lamp")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void emptyCacheTakesLessThan50Kb(boolean metered) {
    CorralOptions options = new CorralOptions();
    if (metered) {
      options.setMeterRegistry(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
    }
    Corral corral = result(Corral.create(vertx, options));
    Loader<String> loader = (key, load) -> succeededFuture(key);
    corral.cache("first", String.class, Catalog.options(), loader);
    int caches = 2000;
    long before = heap();

    for (int i = 0; i < caches; i++) {
      corral.cache("cache" + i, String.class, Catalog.options(), loader);
    }
    result(corral.invalidateTag("after-every-start"));

    long each = (heap() - before) / caches;
    System.out.printf("Without values, a cache takes %d bytes; metered: %s%n", each, metered);
    assertThat(each).isLessThan(50 * 1024);
  }

  private static void declareOnANewThread(Corral corral, List<WeakReference<Object>> left)
      throws InterruptedException {
    Database database = new Database();
    Thread thread = new Thread(() -> result(database.on(corral, Catalog.options()).get("42")));
    left.add(new WeakReference<>(database));
    left.add(new WeakReference<>(thread));
    thread.start();
    thread.join();
  }

  @SuppressWarnings("unchecked") // Storefront is such a function.
  private Deployed deploy(JsonObject config) throws ReflectiveOperationException {
    ClassLoader withoutIt =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith(Storefront.class.getName())) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    URL location = Storefront.class.getProtectionDomain().getCodeSource().getLocation();
    ClassLoader classes = new URLClassLoader(new URL[] {location}, withoutIt);
    Object verticle = classes.loadClass(Storefront.class.getName()).getConstructor().newInstance();
    DeploymentOptions options = new DeploymentOptions().setClassLoader(classes).setConfig(config);
    String id = result(vertx.deployVerticle((Deployable) verticle, options));
    return new Deployed(id, classes, (Function<String, Future<?>>) verticle);
  }

  private static void awaitCollected(List<WeakReference<Object>> references) {
    Await.until(
        () -> {
          System.gc();
          assertThat(references.stream().filter(held -> !held.refersTo(null)).count()).isZero();
        });
  }

  private static long heap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
