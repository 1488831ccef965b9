package io.corral.cluster.programs;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.MultiMapConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import io.corral.testing.Ports;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.util.Map;

/** A plain Vert.x program that uses {@link #CACHE} over the event bus, and hosts its loader. */
public final class BusClient extends VerticleBase {
  public static final String CACHE = "bus";

  public static void main(String[] arguments) {
    if (ClassLoader.getSystemResource("io/corral/Corral.class") != null) {
      throw new IllegalStateException("Corral is on the classpath of the JVM that must lack it");
    }
    JsonObject config = new JsonObject(arguments[0]);
    DeploymentOptions deployment = new DeploymentOptions().setConfig(config);
    VertxOptions options = new VertxOptions();
    options.getEventBusOptions().setHost(Ports.LOOPBACK);
    Config hazelcast = hazelcast(config.getJsonObject("cluster"));
    PublicPorts.announce(config.getJsonObject("ports"), hazelcast, options);
    Commands.exitUnless(
        Vertx.builder()
            .with(options)
            .withClusterManager(new HazelcastClusterManager(hazelcast))
            .buildClustered()
            .compose(
                vertx ->
                    vertx
                        .deployVerticle(new LoaderVerticle(), deployment)
                        .compose(loader -> vertx.deployVerticle(new BusClient(), deployment))));
  }

  @Override
  public Future<?> start() {
    return Commands.serve(
        vertx,
        config().getInteger("commandPort"),
        Map.of(
            "/get",
            Commands.reads(this::get),
            "/invalidate",
            params -> invalidate(params.get("key"))));
  }

  private Future<JsonObject> get(String key) {
    return request("corral." + CACHE, "get", JsonObject.of("key", key));
  }

  private Future<JsonObject> invalidate(String key) {
    return request(
        "corral", "invalidate", JsonObject.of("keys", JsonObject.of(CACHE, JsonArray.of(key))));
  }

  private Future<JsonObject> request(String address, String action, JsonObject body) {
    return vertx
        .eventBus()
        .<JsonObject>request(address, body, new DeliveryOptions().addHeader("action", action))
        .map(Message::body);
  }

  /** By default Hazelcast multicasts, probes cloud metadata addresses and phones home. */
  private static Config hazelcast(JsonObject cluster) {
    Config config =
        new Config()
            .setClusterName(cluster.getString("name"))
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.local.localAddress", Ports.LOOPBACK)
            // The nodes drop a member that is silent for 5 s, which is the default interval.
            .setProperty("hazelcast.heartbeat.interval.seconds", "1");
    ServerSocketEndpointConfig endpoint =
        new ServerSocketEndpointConfig()
            .setPort(cluster.getInteger("port"))
            .setPortAutoIncrement(false);
    JoinConfig join =
        config
            .getAdvancedNetworkConfig()
            .setEnabled(true)
            .setMemberEndpointConfig(endpoint)
            .getJoin();
    join.getMulticastConfig().setEnabled(false);
    join.getAutoDetectionConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(true);
    cluster.getJsonArray("members").forEach(at -> join.getTcpIpConfig().addMember((String) at));
    config
        .getMultiMapConfig("__vertx.subs")
        .setValueCollectionType(MultiMapConfig.ValueCollectionType.SET);
    return config;
  }
}
