package io.corral.testing;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;

/** One connection that is passed on to a port on loopback, and can be silenced or closed. */
public final class Relay {
  /** Carries the bytes of one direction, until they end. */
  interface Pump {
    void carry(InputStream from, OutputStream to) throws IOException;
  }

  private static final int CONNECT_MILLIS = 10_000;

  private final Socket client;
  private final Socket server = new Socket();
  private final int targetPort;
  private volatile CountDownLatch gate = new CountDownLatch(0);

  public Relay(Socket client, int targetPort) {
    this.client = client;
    this.targetPort = targetPort;
  }

  public static Thread spawn(Runnable work) {
    Thread thread = new Thread(work, "relay");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  public static void close(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is of no more use either way.
    }
  }

  public boolean isClosed() {
    return client.isClosed();
  }

  /** Delivers nothing, not even a close, until {@link #resume}: then it all arrives late. */
  public void silence() {
    gate = new CountDownLatch(1);
  }

  public void resume() {
    gate.countDown();
  }

  public void close() {
    close(client);
    close(server);
    resume();
  }

  /** Returns when the connection has ended. */
  public void run() {
    run(InputStream::transferTo, InputStream::transferTo);
  }

  void run(Pump requests, Pump replies) {
    try {
      awaitGate();
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      server.connect(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort), CONNECT_MILLIS);
      spawn(() -> carry(replies, server, client));
      carry(requests, client, server);
    } catch (IOException refused) {
      close();
    }
  }

  private void carry(Pump pump, Socket from, Socket to) {
    try {
      pump.carry(
          from.getInputStream(),
          new FilterOutputStream(to.getOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int count) throws IOException {
              awaitGate();
              out.write(bytes, offset, count);
            }
          });
    } catch (IOException broken) {
      // A reset is passed on as a close.
    }
    awaitGate();
    close();
  }

  private void awaitGate() {
    try {
      if (!gate.await(Wait.TIMEOUT.toSeconds(), SECONDS)) {
        close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      close();
    }
  }
}
