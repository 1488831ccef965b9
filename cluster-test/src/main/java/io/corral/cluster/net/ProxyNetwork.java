package io.corral.cluster.net;

import io.corral.cluster.net.Address.Link;
import io.corral.testing.Child;
import io.corral.testing.Relay;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** The proxies through which the processes of a run reach each other. Only a cut needs Linux. */
public final class ProxyNetwork implements AutoCloseable {
  /** What a cut does to the connections across it, old and new. */
  public enum Cut {
    CLOSED,
    SILENT
  }

  private record Partition(Cut cut, List<Child> left, List<Child> right, List<Child> spared) {
    List<Child> sideFacing(Child process) {
      if (spared.contains(process)) {
        return List.of();
      }
      if (left.contains(process)) {
        return right;
      }
      return right.contains(process) ? left : List.of();
    }
  }

  private final Map<Integer, Address> addresses = new HashMap<>();
  private final List<Link> links = new ArrayList<>();
  private final BlockingQueue<Link> arrivals = new LinkedBlockingQueue<>();
  private volatile @Nullable Partition partition;

  /**
   * Forwards {@code publicPort} to a port of the process, and refuses it once that has ended. If it
   * led elsewhere before, the connections that are open stay as they are.
   *
   * @param laggards those whose new connections go on to where it led, until {@link #heal}
   */
  public synchronized void expose(Child process, int publicPort, int port, Child... laggards) {
    Address.Route route = new Address.Route(process, port);
    addresses
        .computeIfAbsent(publicPort, free -> new Address(publicPort, route, this::arrive))
        .moveTo(route, List.of(laggards));
    process.onExit(() -> withdraw(publicPort, process));
  }

  /** Cuts every link between a process on the left and one on the right, until {@link #heal}. */
  public void cut(Cut cut, List<Child> left, List<Child> right) {
    cut(cut, left, right, List.of());
  }

  /** The same, but either side can still connect to the {@code spared}. */
  public synchronized void cut(Cut cut, List<Child> left, List<Child> right, List<Child> spared) {
    if (partition != null) {
      throw new IllegalStateException("the network is already cut");
    }
    partition = new Partition(cut, left, right, spared);
    apply(partition, links);
  }

  /** Closes the connections that the client has to the server now. */
  public synchronized void disconnect(Child client, Child server) {
    connections(client, server).forEach(link -> link.relay().close());
  }

  public synchronized boolean isConnected(Child client, Child server) {
    return !connections(client, server).isEmpty();
  }

  /** Ends any cut, and gives the laggards of a moved port its new route. */
  public void heal() {
    // Before the lock, which clients that keep reconnecting across the cut can hold for minutes.
    partition = null;
    synchronized (this) {
      addresses.values().forEach(Address::catchUp);
      links.forEach(link -> link.relay().resume());
    }
  }

  @Override
  public synchronized void close() {
    addresses.values().forEach(Address::close);
    links.forEach(link -> link.relay().close());
  }

  private synchronized void withdraw(int publicPort, Child ended) {
    Address address = addresses.get(publicPort);
    if (address != null && address.leadsTo(ended)) {
      addresses.remove(publicPort);
      address.close();
    }
  }

  private List<Link> connections(Child client, Child server) {
    Sockets sockets = new Sockets();
    return links.stream()
        .filter(link -> link.target() == server && sockets.owns(client, link.ends()))
        .toList();
  }

  private void arrive(Link link) {
    arrivals.add(link);
    Relay.spawn(
        () -> {
          admitArrivals();
          link.relay().run();
        });
  }

  /** All at once: a cut makes clients reconnect faster than {@code /proc} can be read for each. */
  private synchronized void admitArrivals() {
    List<Link> batch = new ArrayList<>();
    arrivals.drainTo(batch);
    links.removeIf(link -> link.relay().isClosed());
    links.addAll(batch);
    Partition current = partition;
    if (current != null && !batch.isEmpty()) {
      apply(current, batch);
    }
  }

  private static void apply(Partition partition, List<Link> links) {
    Sockets sockets = new Sockets();
    for (Link link : links) {
      List<Child> far = partition.sideFacing(link.target());
      if (far.isEmpty()) {
        continue;
      }
      boolean crosses = far.stream().anyMatch(process -> sockets.owns(process, link.ends()));
      if (crosses && partition.cut() == Cut.SILENT) {
        link.relay().silence();
      } else if (crosses || !sockets.isOpen(link.ends())) {
        // A client that has gone cannot be placed, and what it sent must not slip across.
        link.relay().close();
      }
    }
  }
}
