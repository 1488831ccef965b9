package io.corral.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on loopback. */
public final class Ports {
  public static final String LOOPBACK = "127.0.0.1";

  // Below the range from which the kernel picks the ports of outgoing connections, so that none is
  // taken between this check and its use. So is the port 10,000 higher, which a Redis Cluster
  // takes. When Surefire runs two JVMs, each has half of the range.
  private static final int FORK = Integer.getInteger("fork", 0);
  private static final int COUNT = FORK == 0 ? 10_000 : 5_000;
  private static final int FIRST = 11_000 + FORK % 2 * COUNT;

  private static int next = ThreadLocalRandom.current().nextInt(COUNT);

  private Ports() {}

  /** A port that nothing listens on, and that this JVM has not lately given out. */
  public static synchronized int free() {
    for (int tried = 0; tried < COUNT; tried++) {
      int port = FIRST + next++ % COUNT;
      if (canBind(port)) {
        return port;
      }
    }
    throw new IllegalStateException("no port is free from " + FIRST + " to " + (FIRST + COUNT));
  }

  static boolean isListening(int port) {
    try (Socket probe = new Socket()) {
      probe.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1000);
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  private static boolean canBind(int port) {
    try (ServerSocket probe = new ServerSocket()) {
      probe.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}
