package io.corral.cluster.net;

import io.corral.testing.Child;
import io.corral.testing.Listener;
import io.corral.testing.Relay;
import java.net.Socket;
import java.util.List;
import java.util.function.Consumer;

/** A public port, and the server to which its new connections go. Old ones stay where they are. */
final class Address {
  record Route(Child process, int port) {}

  /** One connection, the server that it leads to, and the ports by which its client is known. */
  record Link(Relay relay, Child target, Sockets.Ends ends) {}

  /** The {@code laggards} still take the {@code earlier} route. */
  private record Routes(Route current, Route earlier, List<Child> laggards) {}

  private final Listener listener;
  private volatile Routes routes;

  Address(int port, Route route, Consumer<Link> onConnection) {
    routes = new Routes(route, route, List.of());
    listener = new Listener(port, client -> onConnection.accept(link(client)));
  }

  boolean leadsTo(Child process) {
    return routes.current().process() == process;
  }

  void moveTo(Route next, List<Child> laggards) {
    routes = new Routes(next, routes.current(), laggards);
  }

  void catchUp() {
    moveTo(routes.current(), List.of());
  }

  void close() {
    listener.close();
  }

  private Link link(Socket client) {
    Routes now = routes;
    boolean lags =
        now.laggards().stream()
            .anyMatch(process -> new Sockets().owns(process, Sockets.Ends.of(client)));
    Route route = lags ? now.earlier() : now.current();
    return new Link(new Relay(client, route.port()), route.process(), Sockets.Ends.of(client));
  }
}
