package io.corral;

import static io.corral.impl.config.Limits.refuseIf;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Hosts;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.tls.Identity;
import io.netty.util.NetUtil;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a node listens for the other members, where it looks for them, and whom it lets in. */
public final class ClusterOptions {
  private static final Pattern MEMBER =
      Pattern.compile("(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");
  private static final Pattern HOST_NAME = Pattern.compile("[\\w.-]{1,253}");
  private static final Pattern DNS = Pattern.compile("[\\w.-]{1,253}(?::(\\d{1,5}))?");

  private String name = "corral";
  private String host = "127.0.0.1";
  private int port = 5701;
  private List<String> members = List.of();
  private @Nullable String dns;
  private int busPort;
  private @Nullable String advertisedHost;
  private int advertisedPort;
  private int advertisedBusPort;
  private @Nullable TlsOptions tls;
  private boolean insecureBus;

  /** A cluster on loopback, of this node alone until others join it. */
  public ClusterOptions() {}

  /** A copy. */
  public ClusterOptions(ClusterOptions other) {
    name = other.name;
    host = other.host;
    port = other.port;
    members = other.members;
    dns = other.dns;
    busPort = other.busPort;
    advertisedHost = other.advertisedHost;
    advertisedPort = other.advertisedPort;
    advertisedBusPort = other.advertisedBusPort;
    tls = other.tls == null ? null : new TlsOptions(other.tls);
    insecureBus = other.insecureBus;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public ClusterOptions(JsonObject json) {
    Fields.of(json)
        .string("name", this::setName)
        .string("host", this::setHost)
        .integer("port", this::setPort)
        .strings("members", this::setMembers)
        .string("dns", this::setDns)
        .integer("busPort", this::setBusPort)
        .string("advertisedHost", this::setAdvertisedHost)
        .integer("advertisedPort", this::setAdvertisedPort)
        .integer("advertisedBusPort", this::setAdvertisedBusPort)
        .object("tls", files -> setTls(new TlsOptions(files)))
        .flag("insecureBus", this::setInsecureBus)
        .refuseOthers();
    refuseIf(
        json.containsKey("tls") && tls == null,
        "tls is empty; give certFile, keyFile and caFile, or leave it out");
  }

  /** Hazelcast's cluster name: only members with the same one join. The default is corral. */
  public ClusterOptions setName(String name) {
    this.name = Limits.name("name", name);
    return this;
  }

  public String getName() {
    return name;
  }

  /**
   * The only address that Hazelcast and the event bus listen on. The default is loopback. Any other
   * needs {@link #setTls} or {@link #setInsecureBus}, and a private network in either case:
   * Hazelcast's port has neither TLS nor authentication.
   */
  public ClusterOptions setHost(String host) {
    this.host = oneAddress("host", host);
    return this;
  }

  public String getHost() {
    return host;
  }

  /** Hazelcast's port, taken exactly. The default is 5701. */
  public ClusterOptions setPort(int port) {
    this.port = Limits.between("port", port, 1, 65_535);
    return this;
  }

  public int getPort() {
    return port;
  }

  /** Where to look for the cluster, each as {@code host:port}. This node need not be among them. */
  public ClusterOptions setMembers(List<String> members) {
    for (String member : members) {
      Matcher parts = MEMBER.matcher(member);
      if (!parts.matches()) {
        throw new IllegalArgumentException(
            "members has " + Text.quote(member) + "; write host:port, such as 127.0.0.1:5701");
      }
      Limits.between("members port", Integer.parseInt(parts.group(1)), 1, 65_535);
    }
    this.members = List.copyOf(members);
    return this;
  }

  public List<String> getMembers() {
    return members;
  }

  /**
   * Instead of {@link #setMembers}: a name with an address for each member, as a headless service
   * has. It is looked up again every few seconds. Members are taken to advertise the same port as
   * this one, unless it is written as {@code name:port}.
   */
  public ClusterOptions setDns(String dns) {
    Matcher parts = DNS.matcher(dns);
    refuseIf(
        !parts.matches(),
        "dns is " + Text.quote(dns) + "; write a name or name:port, such as corral.shop.internal");
    if (parts.group(1) != null) {
      Limits.between("dns port", Integer.parseInt(parts.group(1)), 1, 65_535);
    }
    this.dns = dns;
    return this;
  }

  public @Nullable String getDns() {
    return dns;
  }

  /** The event bus's port, for a firewall to name. The default, 0, takes a free one. */
  public ClusterOptions setBusPort(int busPort) {
    this.busPort = Limits.between("busPort", busPort, 0, 65_535);
    return this;
  }

  public int getBusPort() {
    return busPort;
  }

  /** Where other nodes reach both ports, if that is not at {@code host}, as behind NAT. */
  public ClusterOptions setAdvertisedHost(String advertisedHost) {
    refuseIf(
        !HOST_NAME.matcher(advertisedHost).matches() && !NetUtil.isValidIpV6Address(advertisedHost),
        "advertisedHost is "
            + Text.quote(advertisedHost)
            + "; write a name or address, with no port");
    this.advertisedHost = oneAddress("advertisedHost", advertisedHost);
    return this;
  }

  public @Nullable String getAdvertisedHost() {
    return advertisedHost;
  }

  /** The port that is forwarded to Hazelcast's. The default, 0, is {@code port} itself. */
  public ClusterOptions setAdvertisedPort(int advertisedPort) {
    this.advertisedPort = Limits.between("advertisedPort", advertisedPort, 0, 65_535);
    return this;
  }

  public int getAdvertisedPort() {
    return advertisedPort;
  }

  /** The port that is forwarded to the event bus's. The default, 0, is {@code busPort} itself. */
  public ClusterOptions setAdvertisedBusPort(int advertisedBusPort) {
    this.advertisedBusPort = Limits.between("advertisedBusPort", advertisedBusPort, 0, 65_535);
    return this;
  }

  public int getAdvertisedBusPort() {
    return advertisedBusPort;
  }

  /** Mutual TLS for the event bus, with all three files. It does not cover Hazelcast's port. */
  public ClusterOptions setTls(TlsOptions tls) {
    this.tls = new TlsOptions(tls);
    return this;
  }

  public @Nullable TlsOptions getTls() {
    return tls;
  }

  /** Lets the bus leave loopback without TLS. Whoever reaches it can then use every cache. */
  public ClusterOptions setInsecureBus(boolean insecureBus) {
    this.insecureBus = insecureBus;
    return this;
  }

  public boolean isInsecureBus() {
    return insecureBus;
  }

  /**
   * Throws {@link IllegalArgumentException} unless a node could start with these options. It looks
   * up the host and reads the files of {@code tls}, so it blocks.
   */
  public ClusterOptions check() {
    refuseIf(dns != null && !members.isEmpty(), "dns does not go with members; choose one");
    refuseIf(busPort == port, "busPort is " + busPort + ", as port is; give each its own");
    refuseIf(
        advertisedBusPort != 0 && busPort == 0,
        "busPort is missing; advertisedBusPort needs a fixed port to be forwarded to");
    refuseIf(
        portForPeers() == (advertisedBusPort == 0 ? busPort : advertisedBusPort),
        "advertisedPort and advertisedBusPort come to the same port, "
            + portForPeers()
            + "; give each its own");
    refuseIf(tls != null && insecureBus, "insecureBus does not go with tls; choose one");
    String exposed = exposedHost();
    TlsOptions files = tls;
    if (files != null) {
      Fields.within(
          "tls",
          () ->
              new Identity(files.getCertFile(), files.getKeyFile()).mutualTrust(files.getCaFile()));
    } else if (exposed != null && !insecureBus) {
      throw new IllegalArgumentException(
          "tls is missing; "
              + Text.quote(exposed)
              + " is not a loopback address, so whoever reaches the event bus could use every"
              + " cache. Set tls, or waive it with insecureBus: true");
    }
    return this;
  }

  int portForPeers() {
    return advertisedPort == 0 ? port : advertisedPort;
  }

  private @Nullable String exposedHost() {
    if (!Hosts.resolve(host).isLoopbackAddress()) {
      return host;
    }
    return advertisedHost == null || Hosts.isLoopback(advertisedHost) ? null : advertisedHost;
  }

  private static String oneAddress(String option, String host) {
    refuseIf(
        Limits.notBlank(option, host).equals("0.0.0.0") || host.equals("::"),
        option + " is " + host + "; name the one address at which other nodes reach this one");
    return host;
  }
}
