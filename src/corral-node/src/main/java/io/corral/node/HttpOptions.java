package io.corral.node;

import io.corral.TlsOptions;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Hosts;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.tls.Identity;
import io.netty.util.NetUtil;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.KeyCertOptions;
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
  private @Nullable String readToken;
  private @Nullable Identity identity;
  private List<String> hosts = List.of();

  void read(JsonObject json) {
    Fields.of(json)
        .string("host", host -> address = Hosts.resolve(Limits.notBlank("host", host)))
        .integer("port", given -> port = Limits.between("port", given, 0, 65_535))
        .secret("token", given -> token = checkToken("token", given))
        .secret("readToken", given -> readToken = checkToken("readToken", given))
        .strings("hosts", this::setHosts)
        .object("tls", this::readTls)
        .refuseOthers();
    if (json.containsKey("tls") && identity == null) {
      throw new IllegalArgumentException(
          "tls is empty; give certFile and keyFile, or leave it out");
    }
    if (readToken != null && token == null) {
      throw new IllegalArgumentException(
          "token is missing; readToken needs it, or callers with no token could do more");
    }
    if (readToken != null && readToken.equals(token)) {
      throw new IllegalArgumentException(
          "readToken is the same as token, and so could write; give it a value of its own");
    }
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

  private void readTls(JsonObject json) {
    Fields.of(json).skip("certFile", "keyFile").refuseOthers();
    TlsOptions files = new TlsOptions(json);
    identity = new Identity(files.getCertFile(), files.getKeyFile());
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

  @Nullable String readToken() {
    return readToken;
  }

  /** Null for plain HTTP. */
  @Nullable KeyCertOptions keyCert() {
    return identity == null ? null : identity.keyCert();
  }

  String scheme() {
    return identity == null ? "http" : "https";
  }

  /** The names, besides loopback's, that a node without a token answers to. */
  List<String> hosts() {
    return hosts;
  }
}
