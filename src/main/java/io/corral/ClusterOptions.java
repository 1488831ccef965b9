package io.corral;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a node listens for the other members of its cluster, and where it looks for them. */
public final class ClusterOptions {
  private static final Pattern MEMBER =
      Pattern.compile("(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");

  private String name = "corral";
  private String host = "127.0.0.1";
  private int port = 5701;
  private List<String> members = List.of();

  /** A cluster on loopback, of this node alone until others join it. */
  public ClusterOptions() {}

  /** A copy. */
  public ClusterOptions(ClusterOptions other) {
    name = other.name;
    host = other.host;
    port = other.port;
    members = other.members;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public ClusterOptions(JsonObject json) {
    Fields.of(json)
        .string("name", this::setName)
        .string("host", this::setHost)
        .integer("port", this::setPort)
        .strings("members", this::setMembers)
        .refuseOthers();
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
   * The only address that Hazelcast and the event bus listen on. The default is loopback. Neither
   * authenticates its peers, so any other must be on a private network.
   */
  public ClusterOptions setHost(String host) {
    if (Limits.notBlank("host", host).equals("0.0.0.0") || host.equals("::")) {
      throw new IllegalArgumentException(
          "host is " + host + "; name the one address at which other nodes reach this one");
    }
    this.host = host;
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
}
