package io.corral.impl.cluster;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.properties.PropertyDefinition;
import com.hazelcast.logging.ILogger;
import com.hazelcast.spi.discovery.AbstractDiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryNode;
import com.hazelcast.spi.discovery.DiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryStrategyFactory;
import com.hazelcast.spi.discovery.SimpleDiscoveryNode;
import io.corral.impl.config.Text;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Finds members at every address of one name. Hazelcast's own list of members takes only a name's
 * first address.
 *
 * <p>Hazelcast asks, on its own threads, when a member joins, and then on the oldest member each
 * time that it searches for clusters to merge with. So nodes that started alone come together.
 */
public record DnsDiscovery(String name, int port) implements DiscoveryStrategyFactory {
  private static final Logger LOG = System.getLogger(DnsDiscovery.class.getName());

  @Override
  public Class<? extends DiscoveryStrategy> getDiscoveryStrategyType() {
    return Lookup.class;
  }

  @Override
  @SuppressWarnings("rawtypes") // Hazelcast's signature.
  public DiscoveryStrategy newDiscoveryStrategy(
      DiscoveryNode self, ILogger logger, Map<String, Comparable> properties) {
    return new Lookup(logger);
  }

  @Override
  public Collection<PropertyDefinition> getConfigurationProperties() {
    return List.of();
  }

  private final class Lookup extends AbstractDiscoveryStrategy {
    private final AtomicBoolean unknown = new AtomicBoolean();

    Lookup(ILogger logger) {
      super(logger, Map.of());
    }

    @Override
    public Iterable<DiscoveryNode> discoverNodes() {
      try {
        InetAddress[] addresses = InetAddress.getAllByName(name);
        if (unknown.getAndSet(false)) {
          LOG.log(Level.INFO, "cluster.dns " + Text.quote(name) + " has addresses now");
        }
        return Arrays.stream(addresses).map(this::memberAt).toList();
      } catch (UnknownHostException e) {
        // No failure: a headless service has no records until its first pod has an address.
        if (!unknown.getAndSet(true)) {
          LOG.log(
              Level.WARNING,
              "cluster.dns " + Text.quote(name) + " has no address; the node keeps asking");
        }
        return List.of();
      }
    }

    private DiscoveryNode memberAt(InetAddress address) {
      return new SimpleDiscoveryNode(new Address(address, port));
    }
  }
}
