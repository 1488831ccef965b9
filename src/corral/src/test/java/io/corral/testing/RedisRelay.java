package io.corral.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An address in front of a Redis. It can hold up replies, and lead new connections elsewhere. */
public final class RedisRelay implements AutoCloseable {
  private static final int CHUNK = 16_384;

  private final ServerSocket listener;
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private volatile RedisServer target;
  private volatile long delayMillis;
  private volatile long bytesASecond = Long.MAX_VALUE;

  public RedisRelay(RedisServer redis) {
    target = redis;
    try {
      listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target.port());
            sockets.addAll(List.of(client, server));
            inBackground(() -> relay(client, server, false));
            inBackground(() -> relay(server, client, true));
          }
        });
  }

  public String url() {
    return "redis://127.0.0.1:" + listener.getLocalPort();
  }

  /** Holds up each reply, or each 16 KB of a long one. */
  public void delay(Duration delay) {
    delayMillis = delay.toMillis();
  }

  public void throttle(long bytesASecond) {
    this.bytesASecond = bytesASecond;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cutConnections();
  }

  public void leadTo(RedisServer other) {
    target = other;
  }

  public void cutConnections() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void relay(Socket from, Socket to, boolean replies)
      throws IOException, InterruptedException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] chunk = new byte[CHUNK];
      for (int length; (length = from.getInputStream().read(chunk)) > 0; ) {
        if (replies) {
          Thread.sleep(delayMillis + length * 1000L / bytesASecond);
        }
        to.getOutputStream().write(chunk, 0, length);
      }
    }
  }

  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException | InterruptedException closed) {
                // One side has hung up, which ends the relay.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
