package io.corral.node;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.netty.util.NetUtil;
import io.vertx.core.json.JsonObject;
import java.net.InetAddress;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code http} section of a node file. */
final class HttpOptions {
  private static final Pattern TOKEN = Pattern.compile("[!-~]{1,1024}");
  private static final Pattern HOST = Pattern.compile("[\\w.-]+|\\[[\\p{XDigit}:.]+]");

  private InetAddress address = Hosts.resolve("127.0.0.1");
  private int port = 8080;
  private @Nullable String token;
  private List<String> hosts = List.of();

  void read(JsonObject json) {
    Fields.of(json)
        .string("host", host -> address = Hosts.resolve(Limits.notBlank("host", host)))
        .integer("port", given -> port = Limits.between("port", given, 0, 65_535))
        .secret("token", given -> token = checkToken("token", given))
        .strings("hosts", this::setHosts)
        .refuseOthers();
    if (token == null && !address.isLoopbackAddress()) {
      throw new IllegalArgumentException(
          "token is missing; it is required because " + host() + " is not a loopback address");
    }
  }

  static String checkToken(String name, String token) {
    if (!TOKEN.matcher(token).matches()) {
      throw new IllegalArgumentException(
          name + " must be 1 to 1,024 ASCII characters, with no space or line break");
    }
    return token;
  }

  private void setHosts(List<String> hosts) {
    for (String host : hosts) {
      if (!HOST.matcher(host).matches()) {
        throw new IllegalArgumentException(
            "hosts has "
                + Text.quote(host)
                + "; write a name with no port, such as cache.internal");
      }
    }
    this.hosts = List.copyOf(hosts);
  }

  /** An address, never a name, so that the node listens on what was checked. */
  String host() {
    return NetUtil.toAddressString(address);
  }

  /** Zero for any free port. */
  int port() {
    return port;
  }

  @Nullable String token() {
    return token;
  }

  /** The names, besides loopback's, that a node without a token answers to. */
  List<String> hosts() {
    return hosts;
  }
}
