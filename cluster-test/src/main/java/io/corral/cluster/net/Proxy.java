package io.corral.cluster.net;

import io.corral.cluster.process.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Consumer;

/** A port that takes connections in a server's stead. */
final class Proxy {
  private static final int BACKLOG = 128;

  private final ServerSocket listener;
  private final Thread acceptor;

  Proxy(int port, Consumer<Socket> onConnection) {
    try {
      listener = new ServerSocket(port, BACKLOG, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot listen on port " + port, e);
    }
    acceptor = Relay.spawn(() -> accept(onConnection));
  }

  /** Returns once the port is free, which it is not while a thread is still accepting. */
  void close() {
    Relay.close(listener);
    Wait.until("the proxy has stopped", () -> !acceptor.isAlive());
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
