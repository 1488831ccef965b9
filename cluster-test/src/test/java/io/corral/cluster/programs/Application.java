package io.corral.cluster.programs;

import io.corral.CacheOptions;
import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralCluster;
import io.corral.Entry;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.Product;
import io.corral.cluster.process.Wait;
import io.micrometer.core.instrument.FunctionCounter;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import io.vertx.micrometer.MicrometerMetricsOptions;
import io.vertx.micrometer.backends.BackendRegistries;
import java.time.Duration;
import java.util.Map;

/**
 * A user's application with a Corral node in it. The node is deployed from JSON, with whatever
 * caches that declares; this verticle adds {@link #CACHE} through the Java API.
 */
public final class Application extends VerticleBase {
  public static final String CACHE = "java";

  public static void main(String[] arguments) {
    JsonObject config = new JsonObject(arguments[0]);
    VertxOptions metered =
        new VertxOptions().setMetricsOptions(new MicrometerMetricsOptions().setEnabled(true));
    Vertx vertx =
        Wait.result(
            CorralCluster.join(new ClusterOptions(config.getJsonObject("cluster")), metered));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Wait.result(vertx.close())));
    Commands.exitUnless(
        vertx
            .deployVerticle(
                "io.corral.CorralVerticle",
                new DeploymentOptions().setConfig(config.getJsonObject("corral")))
            .compose(
                node ->
                    vertx.deployVerticle(
                        new Application(), new DeploymentOptions().setConfig(config))));
  }

  @Override
  public Future<?> start() {
    Endpoint origin = new Endpoint(vertx, config().getInteger("originPort"));
    Corral corral = Corral.of(vertx);
    CorralCache<Product> products =
        corral.cache(
            CACHE,
            Product.class,
            new CacheOptions().setTtl(Duration.ofHours(1)),
            (key, load) ->
                origin.get("/" + key).map(reply -> Json.decodeValue(reply.body(), Product.class)));
    return Commands.serve(
        vertx,
        config().getInteger("commandPort"),
        Map.of(
            "/get", Commands.reads(key -> products.getEntry(key).map(Application::toJson)),
            "/invalidate", params -> products.invalidate(params.get("key")),
            "/status", params -> corral.status(),
            "/count", params -> count(params.get("meter"), params.get("cache"))));
  }

  private static JsonObject toJson(Entry<Product> entry) {
    return JsonObject.of("value", entry.value().toJson(), "source", entry.source().name());
  }

  private static Future<Double> count(String meter, String cache) {
    return Future.succeededFuture(
        BackendRegistries.getDefaultNow().get(meter).tag("cache", cache).functionCounters().stream()
            .mapToDouble(FunctionCounter::count)
            .sum());
  }
}
