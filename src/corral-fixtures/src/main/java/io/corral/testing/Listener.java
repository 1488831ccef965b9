package io.corral.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Consumer;

/** A port on loopback that takes connections. */
public final class Listener {
  private static final int BACKLOG = 200;

  private final ServerSocket listener;
  private final Thread acceptor;

  /** With port 0, it takes any that is free. The consumer runs on the accepting thread. */
  public Listener(int port, Consumer<Socket> onConnection) {
    try {
      listener = new ServerSocket(port, BACKLOG, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot listen on port " + port, e);
    }
    acceptor = Relay.spawn(() -> accept(onConnection));
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Returns once the port is free, which it is not while a thread is still accepting. */
  public void close() {
    Relay.close(listener);
    Wait.until("the listener has stopped", () -> !acceptor.isAlive());
  }

  private void accept(Consumer<Socket> onConnection) {
    try {
      while (true) {
        onConnection.accept(listener.accept());
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
