package io.corral.cluster.programs;

import static java.util.Objects.requireNonNull;

import com.hazelcast.config.Config;
import com.hazelcast.config.ServerSocketEndpointConfig;
import com.hazelcast.instance.EndpointQualifier;
import io.corral.testing.Ports;
import io.vertx.core.VertxOptions;
import io.vertx.core.json.JsonObject;

/** Has a member tell the others to reach it through its proxies. */
final class PublicPorts {
  private PublicPorts() {}

  static void announce(JsonObject ports, Config hazelcast, VertxOptions vertx) {
    var endpoint =
        (ServerSocketEndpointConfig)
            hazelcast.getAdvancedNetworkConfig().getEndpointConfigs().get(EndpointQualifier.MEMBER);
    requireNonNull(endpoint)
        .setPublicAddress(Ports.LOOPBACK + ":" + ports.getInteger("publicMember"));
    vertx
        .getEventBusOptions()
        .setPort(ports.getInteger("bus"))
        .setClusterPublicHost(Ports.LOOPBACK)
        .setClusterPublicPort(ports.getInteger("publicBus"));
  }
}
