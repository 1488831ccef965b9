package io.corral.cluster.net;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.corral.testing.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One relay for many ports, which holds back all that passes it, as the way between two zones does.
 * One thread reads, and another writes what is due, so that nothing waits behind an earlier delay.
 */
public final class Distance implements AutoCloseable {
  public static final int ROUND_TRIP_MICROS = 500;

  /** Linux ends a sleep so much later than it was asked to. */
  private static final long TIMER_SLACK = MICROSECONDS.toNanos(50);

  /** About what passing the relay's two threads adds by itself. */
  private static final long OWN_TIME = MICROSECONDS.toNanos(48);

  private static final long ONE_WAY = MICROSECONDS.toNanos(ROUND_TRIP_MICROS / 2) - OWN_TIME;
  private static final int MOST_PACKETS = 4096;

  /** Without bytes, it closes the connection. */
  private record Packet(SocketChannel to, @Nullable ByteBuffer bytes, long due) {}

  private final BlockingQueue<Packet> underWay = new ArrayBlockingQueue<>(MOST_PACKETS);
  private final ByteBuffer arrived = ByteBuffer.allocateDirect(1 << 16);
  private final Selector selector;
  private final Thread writer;

  public Distance() {
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Relay.spawn(this::readAll);
    writer = Relay.spawn(this::writeAll);
  }

  /** Returns a new port on loopback, which leads to that one. */
  public int to(int port) {
    try {
      ServerSocketChannel door = ServerSocketChannel.open().bind(loopback(0));
      door.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT, port);
      selector.wakeup();
      return door.socket().getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    writer.interrupt();
    selector.keys().forEach(key -> Relay.close(key.channel()));
    Relay.close(selector);
  }

  private void readAll() {
    try {
      while (selector.isOpen()) {
        selector.select(
            key -> {
              if (key.channel() instanceof ServerSocketChannel door) {
                accept(door, (Integer) key.attachment());
              } else {
                read((SocketChannel) key.channel(), (SocketChannel) key.attachment());
              }
            });
      }
    } catch (ClosedSelectorException closed) {
      // The run is over.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept(ServerSocketChannel door, int port) {
    SocketChannel client = null;
    try {
      client = door.accept();
      SocketChannel server = SocketChannel.open(loopback(port));
      forward(client, server);
      forward(server, client);
    } catch (IOException refused) {
      if (client != null) {
        Relay.close(client);
      }
    }
  }

  private void forward(SocketChannel from, SocketChannel to) throws IOException {
    from.setOption(StandardSocketOptions.TCP_NODELAY, true);
    from.configureBlocking(false).register(selector, SelectionKey.OP_READ, to);
  }

  private void read(SocketChannel from, SocketChannel to) {
    ByteBuffer bytes = null;
    try {
      if (from.read(arrived.clear()) >= 0) {
        bytes = ByteBuffer.allocate(arrived.position()).put(arrived.flip()).flip();
      }
    } catch (IOException reset) {
      // It is passed on as a close.
    }
    if (bytes == null) {
      Relay.close(from);
    }
    try {
      underWay.put(new Packet(to, bytes, System.nanoTime() + ONE_WAY));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void writeAll() {
    try {
      while (true) {
        Packet packet = underWay.take();
        while (packet.due - System.nanoTime() > TIMER_SLACK) {
          LockSupport.parkNanos(packet.due - System.nanoTime() - TIMER_SLACK);
        }
        write(packet);
      }
    } catch (InterruptedException closed) {
      // The run is over.
    }
  }

  private static void write(Packet packet) {
    ByteBuffer bytes = packet.bytes;
    try {
      if (bytes == null) {
        packet.to.close();
      }
      while (bytes != null && bytes.hasRemaining()) {
        if (packet.to.write(bytes) == 0) {
          LockSupport.parkNanos(TIMER_SLACK);
        }
      }
    } catch (IOException broken) {
      Relay.close(packet.to);
    }
  }

  private static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }
}
