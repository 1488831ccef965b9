package io.corral.cluster.programs;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import io.corral.CacheOptions;
import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCluster;
import io.corral.CorralOptions;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.programs.Commands.Command;
import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.micrometer.core.instrument.FunctionCounter;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.micrometer.MicrometerMetricsOptions;
import io.vertx.micrometer.backends.BackendRegistries;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A user's application with a Corral node in it. The node is made from JSON, with whatever caches
 * that declares; this verticle adds {@link #CACHE} through the Java API. The node can be replaced
 * by one with other options, which is far quicker than starting another JVM.
 */
public final class Application extends VerticleBase {
  public static final String CACHE = "java";

  private final Thread closeOnExit = new Thread(() -> Wait.result(vertx.close()));
  private @Nullable Endpoint origin;
  private @Nullable Corral node;
  private @Nullable Catalog catalog;

  private Application() {}

  public static void main(String[] arguments) {
    JsonObject config = new JsonObject(arguments[0]);
    Future<Vertx> started =
        config.containsKey("cluster") ? join(config) : succeededFuture(Vertx.vertx());
    Commands.exitUnless(
        started.compose(
            vertx ->
                vertx.deployVerticle(
                    new Application(), new DeploymentOptions().setConfig(config))));
  }

  @Override
  public Future<?> start() {
    Runtime.getRuntime().addShutdownHook(closeOnExit);
    // Made here, its client is closed after stop() has ended the traffic, and not before.
    origin = new Endpoint(vertx, config().getInteger("originPort"));
    return open(config().getJsonObject("options"))
        .compose(opened -> Commands.serve(vertx, config().getInteger("commandPort"), commands()));
  }

  @Override
  public Future<?> stop() {
    return catalog == null ? succeededFuture() : catalog.stopTraffic();
  }

  private Map<String, Command> commands() {
    Map<String, Command> all =
        new HashMap<>(
            new WriteCommands(vertx, config().getString("name"), () -> catalog().options()).all());
    all.putAll(
        new ChangeCommands(vertx, config().getString("name"), () -> catalog().options()).all());
    all.put("/get", Commands.reads(key -> catalog().read(key)));
    all.put("/invalidate", params -> catalog().invalidate(params.get("key")));
    all.put("/confirms", params -> Catalog.isConfirmed(catalog().invalidate(params.get("key"))));
    all.put("/flood", params -> catalog().flood(Integer.parseInt(params.get("keys"))));
    all.put("/status", params -> Corral.of(vertx).status());
    all.put("/count", params -> succeededFuture(count(params.get("meter"), params.get("cache"))));
    all.put("/members", params -> succeededFuture(members()));
    all.put("/wallClock", params -> succeededFuture(System.currentTimeMillis()));
    all.put("/close", params -> requireNonNull(node).close());
    all.put("/open", params -> open(new JsonObject(params.get("options"))));
    all.put(
        "/traffic/start",
        params ->
            catalog()
                .startTraffic(Path.of(params.get("history")), Long.parseLong(params.get("seed"))));
    all.put("/traffic/stop", params -> catalog().stopTraffic());
    all.put("/traffic/progress", params -> catalog().progress());
    all.put(
        "/removeHook",
        params -> succeededFuture(Runtime.getRuntime().removeShutdownHook(closeOnExit)));
    all.put("/exit", params -> inBackground(() -> System.exit(0)));
    all.put("/closeVertx", params -> inBackground(() -> Wait.result(vertx.close())));
    return all;
  }

  private Future<Void> open(JsonObject options) {
    CacheOptions cache = new CacheOptions(options.getJsonObject("cache"));
    return Corral.create(vertx, new CorralOptions(options.getJsonObject("corral")))
        .compose(
            created -> {
              node = created;
              catalog =
                  new Catalog(vertx, requireNonNull(origin), config().getString("name"), cache);
              return succeededFuture();
            });
  }

  private Catalog catalog() {
    return requireNonNull(catalog);
  }

  /** As {@link CorralCluster#join}, but the others are told to come through the proxies. */
  private static Future<Vertx> join(JsonObject config) {
    Config hazelcast =
        CorralCluster.hazelcastConfig(new ClusterOptions(config.getJsonObject("cluster")));
    VertxOptions options =
        new VertxOptions().setMetricsOptions(new MicrometerMetricsOptions().setEnabled(true));
    options.getEventBusOptions().setHost(Ports.LOOPBACK);
    PublicPorts.announce(config.getJsonObject("ports"), hazelcast, options);
    return Vertx.builder()
        .with(options)
        .withClusterManager(new HazelcastClusterManager(hazelcast))
        .buildClustered();
  }

  private static int members() {
    return Hazelcast.getAllHazelcastInstances().iterator().next().getCluster().getMembers().size();
  }

  private static Future<Void> inBackground(Runnable blocking) {
    new Thread(blocking).start();
    return succeededFuture();
  }

  private static double count(String meter, String cache) {
    return BackendRegistries.getDefaultNow()
        .get(meter)
        .tag("cache", cache)
        .functionCounters()
        .stream()
        .mapToDouble(FunctionCounter::count)
        .sum();
  }
}
