package io.corral.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;

/** Free ports on loopback. */
public final class Ports {
  // Below the range from which the kernel picks the ports of outgoing connections, so that none is
  // taken between this check and its use.
  private static final AtomicInteger NEXT =
      new AtomicInteger(20_000 + 500 * (int) (ProcessHandle.current().pid() % 20));

  private Ports() {}

  public static int free() {
    while (true) {
      int port = NEXT.getAndIncrement();
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException taken) {
        if (port > 32_000) {
          throw new UncheckedIOException(taken);
        }
      }
    }
  }
}
