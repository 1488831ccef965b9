package io.corral.node;

import io.corral.TlsOptions;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Hosts;
import io.corral.impl.config.Limits;
import io.corral.impl.tls.Identity;
import io.corral.impl.web.Access;
import io.corral.web.AdminOptions;
import io.netty.util.NetUtil;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.KeyCertOptions;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The {@code http} section of a node file. */
final class HttpOptions {
  private final AdminOptions admin = new AdminOptions();
  private InetAddress address = Hosts.resolve("127.0.0.1");
  private int port = 8080;
  private @Nullable Identity identity;

  void read(JsonObject json) {
    Fields.of(json)
        .string("host", host -> address = Hosts.resolve(Limits.notBlank("host", host)))
        .integer("port", given -> port = Limits.between("port", given, 0, 65_535))
        .secret("token", admin::setToken)
        .secret("readToken", admin::setReadToken)
        .strings("hosts", admin::setHosts)
        .object("tls", this::readTls)
        .refuseOthers();
    if (json.containsKey("tls") && identity == null) {
      throw new IllegalArgumentException(
          "tls is empty; give certFile and keyFile, or leave it out");
    }
    if (admin.check().getToken() == null && !address.isLoopbackAddress()) {
      throw new IllegalArgumentException(
          "token is missing; it is required because " + host() + " is not a loopback address");
    }
  }

  private void readTls(JsonObject json) {
    Fields.of(json).skip("certFile", "keyFile").refuseOthers();
    TlsOptions files = new TlsOptions(json);
    identity = new Identity(files.getCertFile(), files.getKeyFile());
  }

  /** An address, never a name, so that the node listens on what was checked. */
  String host() {
    return NetUtil.toAddressString(address);
  }

  /** Zero for any free port. */
  int port() {
    return port;
  }

  AdminOptions admin() {
    return admin;
  }

  Access access() {
    return new Access("http.", admin.getToken(), admin.getReadToken(), admin.getHosts());
  }

  /** Null for plain HTTP. */
  @Nullable KeyCertOptions keyCert() {
    return identity == null ? null : identity.keyCert();
  }

  String scheme() {
    return identity == null ? "http" : "https";
  }
}
