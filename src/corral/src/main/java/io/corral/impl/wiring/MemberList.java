package io.corral.impl.wiring;

import static java.util.stream.Collectors.toSet;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.AdvancedNetworkConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.DiscoveryStrategyConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.EndpointQualifier;
import io.corral.impl.cluster.DnsDiscovery;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Witnesses;
import io.vertx.core.net.HostAndPort;
import io.vertx.core.spi.cluster.ClusterManager;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The members that Hazelcast was told to look for, which are a node's {@link Witnesses}.
 *
 * @param byName whether it is one name with an address for each member
 * @param direct whether members reach this one where it listens, with nothing in between
 */
record MemberList(HostAndPort self, List<HostAndPort> listed, boolean byName, boolean direct) {
  private static final Pattern RANGE = Pattern.compile("[\\d.]*[*-][\\d.*:-]*");

  /** Null if the members are found in some other way, as by multicast or a cloud's API. */
  static @Nullable MemberList of(ClusterManager manager) {
    if (!(manager instanceof HazelcastClusterManager hazelcast)) {
      return null;
    }
    HazelcastInstance instance = hazelcast.getHazelcastInstance();
    Address address = instance.getCluster().getLocalMember().getAddress();
    HostAndPort self = HostAndPort.create(address.getHost(), address.getPort());
    Config config = instance.getConfig();
    AdvancedNetworkConfig advanced = config.getAdvancedNetworkConfig();
    JoinConfig join =
        advanced.isEnabled() ? advanced.getJoin() : config.getNetworkConfig().getJoin();
    boolean direct = publicAddressOf(config) == null;
    for (DiscoveryStrategyConfig strategy :
        join.getDiscoveryConfig().getDiscoveryStrategyConfigs()) {
      if (strategy.getDiscoveryStrategyFactory() instanceof DnsDiscovery dns) {
        return new MemberList(
            self, List.of(HostAndPort.create(dns.name(), dns.port())), true, direct);
      }
    }
    List<String> members = join.getTcpIpConfig().getMembers();
    List<HostAndPort> listed =
        members.stream()
            .filter(member -> !RANGE.matcher(member).matches())
            .map(member -> HostAndPort.parseAuthority(member, config.getNetworkConfig().getPort()))
            .filter(Objects::nonNull)
            .toList();
    return join.getTcpIpConfig().isEnabled() && listed.size() == members.size()
        ? new MemberList(self, listed, false, direct)
        : null;
  }

  /** What holds until the names have been looked up: that no witness is there. */
  Witnesses unresolved() {
    return new Witnesses(0, Witnesses.NONE.addresses(), 1, Set.of(), listed.isEmpty());
  }

  /** Looks the names up. It blocks. */
  Witnesses resolve() {
    InetSocketAddress own = addressesOf(self).get(0);
    List<InetSocketAddress> found = new ArrayList<>();
    for (HostAndPort member : listed.isEmpty() ? List.of(self) : listed) {
      List<InetSocketAddress> all = addressesOf(member);
      // Of a listed name's addresses, Hazelcast too takes only the first.
      found.addAll(byName ? all : all.subList(0, 1));
    }
    List<Long> addresses = found.stream().map(MemberList::hashOf).distinct().sorted().toList();
    // A name's addresses come and go, so a majority of today's need not meet one of yesterday's.
    int needed = byName ? addresses.size() : (addresses.size() + 1) / 2;
    Set<Long> vacant =
        found.stream()
            .filter(address -> direct && !address.equals(own) && isVacant(address))
            .map(MemberList::hashOf)
            .collect(toSet());
    return new Witnesses(hashOf(own), addresses, needed, vacant, listed.isEmpty());
  }

  private static @Nullable String publicAddressOf(Config config) {
    AdvancedNetworkConfig advanced = config.getAdvancedNetworkConfig();
    return advanced.isEnabled()
            && advanced.getEndpointConfigs().get(EndpointQualifier.MEMBER)
                instanceof ServerSocketEndpointConfig endpoint
        ? endpoint.getPublicAddress()
        : config.getNetworkConfig().getPublicAddress();
  }

  /** An unknown name stands for a member that is not there. */
  private static List<InetSocketAddress> addressesOf(HostAndPort member) {
    try {
      return Arrays.stream(InetAddress.getAllByName(member.host()))
          .map(address -> new InetSocketAddress(address, member.port()))
          .toList();
    } catch (UnknownHostException e) {
      return List.of(InetSocketAddress.createUnresolved(member.host(), member.port()));
    }
  }

  private static long hashOf(InetSocketAddress address) {
    return address.isUnresolved()
        ? ~Scopes.ofTag(address.toString())
        : Scopes.ofTag(address.getAddress().getHostAddress() + " " + address.getPort());
  }

  /** A socket that is bound and does not listen keeps no member from starting there. */
  private static boolean isVacant(InetSocketAddress address) {
    if (address.isUnresolved() || !address.getAddress().isLoopbackAddress()) {
      return false;
    }
    try (Socket probe = new Socket()) {
      probe.setReuseAddress(true);
      probe.bind(address);
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}
