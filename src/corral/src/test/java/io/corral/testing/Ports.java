package io.corral.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;

/** Free ports on loopback. */
public final class Ports {
  // Below the range from which the kernel picks the ports of outgoing connections, so that none is
  // taken between this check and its use. So is the port 10,000 higher, which a Redis Cluster
  // takes. Each of the two test JVMs has a range of its own.
  private static final AtomicInteger NEXT =
      new AtomicInteger(
          6_000
              + 5_000 * Integer.getInteger("fork", 1)
              + 500 * (int) (ProcessHandle.current().pid() % 8));

  private Ports() {}

  public static int free() {
    while (true) {
      int port = NEXT.getAndIncrement();
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException taken) {
        if (port > 22_000) {
          throw new UncheckedIOException(taken);
        }
      }
    }
  }
}
