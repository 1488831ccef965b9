package io.corral.impl.config;

import io.netty.util.NetUtil;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;

/** What a host's name or address stands for. */
public final class Hosts {
  private Hosts() {}

  /** Looks up a {@code host} option. It blocks. */
  public static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "host is "
              + Text.quote(host)
              + ", which is unknown; give a name or address of this machine, without a port");
    }
  }

  /**
   * Whether {@link URI} takes it for a host, as the clients that are built on that class require.
   * It takes no name with an underscore, though DNS does, and Compose makes them.
   */
  public static boolean fitsInUri(String host) {
    try {
      return new URI(null, host, null, null).getHost() != null;
    } catch (URISyntaxException refused) {
      return false;
    }
  }

  /**
   * Looks nothing up: anyone can point a name of theirs at 127.0.0.1. An IPv4 address written as
   * IPv6 does not count, since browsers do not treat it as loopback either.
   */
  public static boolean isLoopback(String host) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal == null
        ? host.equalsIgnoreCase("localhost")
        : literal.isLoopbackAddress() && host.contains(":") == (literal instanceof Inet6Address);
  }
}
