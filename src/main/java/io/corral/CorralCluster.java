package io.corral;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.MultiMapConfig;
import com.hazelcast.config.NetworkConfig;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.util.Map;

/**
 * Starts a clustered Vert.x safely. Left to its defaults, Hazelcast looks for members by multicast,
 * probes cloud metadata addresses, phones home, listens on every interface, and takes a minute to
 * drop a frozen member. Here it does none of that.
 */
public final class CorralCluster {
  private static final Map<String, String> PROPERTIES =
      Map.of(
          "hazelcast.phone.home.enabled", "false",
          "hazelcast.socket.bind.any", "false",
          "hazelcast.heartbeat.interval.seconds", "1",
          "hazelcast.max.no.heartbeat.seconds", "5",
          "hazelcast.merge.first.run.delay.seconds", "5",
          "hazelcast.merge.next.run.delay.seconds", "5",
          "hazelcast.wait.seconds.before.join", "0",
          // Closing Vert.x leaves the cluster, after the verticles have finished with the bus.
          "hazelcast.shutdownhook.enabled", "false");

  private CorralCluster() {}

  /** Returns a Vert.x that has joined the cluster, or has begun it. */
  public static Future<Vertx> join(ClusterOptions cluster) {
    return join(cluster, new VertxOptions());
  }

  /** Like {@link #join(ClusterOptions)}. The event bus listens on the cluster's host. */
  public static Future<Vertx> join(ClusterOptions cluster, VertxOptions options) {
    VertxOptions bound = new VertxOptions(options);
    bound.getEventBusOptions().setHost(cluster.getHost());
    return Vertx.builder()
        .with(bound)
        .withClusterManager(new HazelcastClusterManager(hazelcastConfig(cluster)))
        .buildClustered();
  }

  /** The configuration that {@link #join} uses, for those who build their own Vert.x. */
  public static Config hazelcastConfig(ClusterOptions cluster) {
    Config config = new Config().setClusterName(cluster.getName());
    PROPERTIES.forEach(config::setProperty);
    config.setProperty("hazelcast.local.localAddress", cluster.getHost());

    NetworkConfig network = config.getNetworkConfig();
    network.setPort(cluster.getPort()).setPortAutoIncrement(false);
    JoinConfig join = network.getJoin();
    join.getMulticastConfig().setEnabled(false);
    join.getAutoDetectionConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(true).setMembers(cluster.getMembers());

    // What vertx-hazelcast needs: the event bus's subscriptions are a set for each address.
    config
        .getMultiMapConfig("__vertx.subs")
        .setValueCollectionType(MultiMapConfig.ValueCollectionType.SET);
    return config;
  }
}
