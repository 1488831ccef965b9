package io.corral;

import static java.util.Objects.requireNonNullElse;

import com.hazelcast.config.AdvancedNetworkConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.DiscoveryStrategyConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.MultiMapConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import io.corral.impl.cluster.AllowedClasses;
import io.corral.impl.cluster.DnsDiscovery;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Hosts;
import io.corral.impl.tls.Identity;
import io.corral.impl.vertx.VertxVersion;
import io.netty.util.NetUtil;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.EventBusOptions;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.HostAndPort;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.util.List;
import java.util.Map;

/**
 * Starts a clustered Vert.x safely. Left to its defaults, Hazelcast looks for members by multicast,
 * probes cloud metadata addresses, phones home, listens on every interface, serves its own clients,
 * deserializes any class, and takes a minute to drop a frozen member. Here it does none of that.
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

  /**
   * Like {@link #join(ClusterOptions)}. It fails with {@link IllegalArgumentException} for options
   * that {@link ClusterOptions#check} refuses, and like that, reads files on the caller's thread.
   */
  public static Future<Vertx> join(ClusterOptions cluster, VertxOptions options) {
    VertxVersion.check();
    try {
      return Vertx.builder()
          .with(vertxOptions(cluster, options))
          .withClusterManager(new HazelcastClusterManager(hazelcastConfig(cluster)))
          .buildClustered();
    } catch (IllegalArgumentException refused) {
      return Future.failedFuture(refused);
    }
  }

  /**
   * A copy of the options with the event bus's address and TLS. Those who build their own Vert.x
   * need both this and {@link #hazelcastConfig}.
   */
  public static VertxOptions vertxOptions(ClusterOptions cluster, VertxOptions options) {
    Fields.within("cluster", cluster::check);
    VertxOptions copy = new VertxOptions(options);
    EventBusOptions bus = copy.getEventBusOptions();
    // An address, since Vert.x has a resolver of its own, and the bus must be where it was checked.
    bus.setHost(NetUtil.toAddressString(Hosts.resolve(cluster.getHost())));
    bus.setClusterPublicHost(hostForPeers(cluster));
    if (cluster.getBusPort() != 0) {
      bus.setPort(cluster.getBusPort());
    }
    if (cluster.getAdvertisedBusPort() != 0) {
      bus.setClusterPublicPort(cluster.getAdvertisedBusPort());
    }
    TlsOptions tls = cluster.getTls();
    if (tls != null) {
      Identity identity = new Identity(tls.getCertFile(), tls.getKeyFile());
      // By default the bus asks no client for a certificate, and trusts that of any server.
      bus.setSsl(true)
          .setClientAuth(ClientAuth.REQUIRED)
          .setTrustAll(false)
          .setKeyCertOptions(identity.keyCert())
          .setTrustOptions(identity.mutualTrust(tls.getCaFile()));
    }
    return copy;
  }

  /**
   * Hazelcast's part of what {@link #join} uses. {@link #vertxOptions} is the event bus's. Its
   * network is in {@link Config#getAdvancedNetworkConfig}, so Hazelcast ignores changes to {@link
   * Config#getNetworkConfig}.
   */
  public static Config hazelcastConfig(ClusterOptions cluster) {
    Fields.within("cluster", cluster::check);
    Config config = new Config().setClusterName(cluster.getName());
    PROPERTIES.forEach(config::setProperty);
    config.setProperty("hazelcast.local.localAddress", cluster.getHost());
    AllowedClasses.applyTo(config.getSerializationConfig());

    ServerSocketEndpointConfig endpoint =
        new ServerSocketEndpointConfig().setPort(cluster.getPort()).setPortAutoIncrement(false);
    if (cluster.getAdvertisedHost() != null || cluster.getAdvertisedPort() != 0) {
      endpoint.setPublicAddress(
          NetUtil.toSocketAddressString(hostForPeers(cluster), cluster.portForPeers()));
    }
    // The plain network serves members and clients on one port. This one has no port for clients.
    AdvancedNetworkConfig network =
        config.getAdvancedNetworkConfig().setEnabled(true).setMemberEndpointConfig(endpoint);
    JoinConfig join = network.getJoin();
    // Also in the plain network, which Vert.x looks at, and which a caller might go back to.
    for (JoinConfig each : List.of(join, config.getNetworkConfig().getJoin())) {
      each.getMulticastConfig().setEnabled(false);
      each.getAutoDetectionConfig().setEnabled(false);
    }
    String dns = cluster.getDns();
    if (dns == null) {
      join.getTcpIpConfig().setEnabled(true).setMembers(cluster.getMembers());
    } else {
      HostAndPort name = HostAndPort.parseAuthority(dns, cluster.portForPeers());
      config.setProperty("hazelcast.discovery.enabled", "true");
      join.getDiscoveryConfig()
          .addDiscoveryStrategyConfig(
              new DiscoveryStrategyConfig(new DnsDiscovery(name.host(), name.port())));
    }

    // What vertx-hazelcast needs: the event bus's subscriptions are a set for each address.
    config
        .getMultiMapConfig("__vertx.subs")
        .setValueCollectionType(MultiMapConfig.ValueCollectionType.SET);
    return config;
  }

  private static String hostForPeers(ClusterOptions cluster) {
    return requireNonNullElse(cluster.getAdvertisedHost(), cluster.getHost());
  }
}
