package io.corral.sim;

import io.corral.impl.coherence.Peers;
import io.corral.impl.core.Network;
import io.corral.impl.time.Loop;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The event bus between simulated nodes. Messages always race; they can also be lost or repeated.
 */
public final class SimBus {
  private static final long REPLY_TIMEOUT = World.seconds(3);

  /** Decides which messages never arrive. */
  public interface Filter {
    boolean drops(long from, long to, Object message);
  }

  private final World world;
  private final Map<Long, SimNode> nodes = new LinkedHashMap<>();
  private final Map<Long, Map<Class<?>, Peers.Receiver<?, ?>>> routes = new HashMap<>();
  private final List<Filter> filters = new ArrayList<>();
  private double trouble;

  SimBus(World world) {
    this.world = world;
  }

  /** Sets the odds that a message is lost, and those that it is late, and that it comes twice. */
  public void setTrouble(double odds) {
    trouble = odds;
  }

  public List<Filter> filters() {
    return filters;
  }

  Network connect(SimNode node) {
    Map<Class<?>, Peers.Receiver<?, ?>> receivers = new LinkedHashMap<>();
    nodes.put(node.id(), node);
    routes.put(node.id(), receivers);
    return new Network() {
      @Override
      public <M, R> Peers<M, R> peers(Class<R> replies) {
        return peersOf(node.id());
      }

      @Override
      public <M> void route(Class<M> type, Peers.Receiver<M, ?> receiver) {
        receivers.put(type, receiver);
      }
    };
  }

  private <M, R> Peers<M, R> peersOf(long self) {
    return new Peers<>() {
      @Override
      public Future<R> ask(long node, M message) {
        Promise<R> reply = Promise.promise();
        SimLoop asker = nodes.get(self).loop();
        Loop.Timer timeout =
            world.after(REPLY_TIMEOUT, () -> asker.deliver(() -> reply.tryFail("no reply")));
        Handler<AsyncResult<R>> answer =
            result ->
                carry(
                    node,
                    self,
                    result.result(),
                    () -> {
                      timeout.cancel();
                      if (!reply.future().isComplete()) {
                        reply.handle(result);
                      }
                    });
        carry(self, node, message, () -> receive(node, message).onComplete(answer));
        return reply.future();
      }

      @Override
      public void tell(long node, M message) {
        carry(self, node, message, () -> receive(node, message));
      }

      @Override
      public void tellAll(M message) {
        nodes.values().stream()
            .filter(node -> node.id() != self && node.isAlive())
            .forEach(node -> tell(node.id(), message));
      }

      @SuppressWarnings("unchecked") // Each type of message has one type of reply.
      private Future<R> receive(long node, M message) {
        for (var route : routes.get(node).entrySet()) {
          if (route.getKey().isInstance(message)) {
            return ((Peers.Receiver<M, R>) route.getValue()).receive(self, message);
          }
        }
        throw new AssertionError("nothing receives " + message);
      }
    };
  }

  boolean drops(long from, long to, Object message) {
    return filters.stream().anyMatch(filter -> filter.drops(from, to, message));
  }

  boolean losesOne() {
    return world.chance(trouble);
  }

  private void carry(long from, long to, Object message, Runnable arrive) {
    if (drops(from, to, message)) {
      return;
    }
    int copies = losesOne() ? 0 : world.chance(trouble) ? 2 : 1;
    for (int copy = 0; copy < copies; copy++) {
      long delay =
          world.chance(trouble)
              ? world.spread(World.millis(10), World.seconds(5))
              : world.spread(World.millis(0.05), World.millis(2));
      world.after(delay, () -> nodes.get(to).loop().deliver(arrive));
    }
  }
}
