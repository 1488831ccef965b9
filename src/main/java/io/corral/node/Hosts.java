package io.corral.node;

import io.corral.impl.config.Text;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** What a host's name or address stands for. */
final class Hosts {
  private Hosts() {}

  /** Looks up a {@code host} option. It blocks. */
  static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "host is "
              + Text.quote(host)
              + ", which is unknown; give a name or address of this machine, without a port");
    }
  }

  /** Looks nothing up: anyone can point a name of theirs at 127.0.0.1. */
  static boolean isLoopback(String host) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal == null ? host.equalsIgnoreCase("localhost") : literal.isLoopbackAddress();
  }
}
