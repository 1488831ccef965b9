package io.corral.sim;

import io.corral.impl.bus.NodeBus;
import io.corral.impl.bus.PubSubTransport;
import io.corral.impl.coherence.Peers;
import io.corral.impl.core.Network;
import io.corral.impl.redis.PubSub;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.util.List;

/** One node's pub/sub on a simulated Redis, under the real transport and the real format. */
public final class SimPubSub implements PubSub {
  private final SimCluster cluster;
  private final World world;
  private final SimNode node;
  private final PubSubTransport transport;
  private final NodeBus bus;
  private Subscriber current;
  private boolean forbidden;
  private boolean miscounts;

  SimPubSub(SimCluster cluster, SimNode node) {
    this.cluster = cluster;
    this.world = cluster.world();
    this.node = node;
    this.transport = new PubSubTransport(node.loop(), this, node.id());
    this.bus = new NodeBus(transport, node.id(), node.budget());
  }

  public NodeBus bus() {
    return bus;
  }

  /** The filters of the cluster's bus drop requests here too. */
  Network connect() {
    if (!node.setup().released()) {
      bus.listen();
    }
    return new Network() {
      @Override
      public <M, R> Peers<M, R> peers(Class<R> replies) {
        return bus.peers(replies);
      }

      @Override
      public <M> void route(Class<M> type, Peers.Receiver<M, ?> receiver) {
        bus.route(type, filtered(receiver));
      }
    };
  }

  private <M, R> Peers.Receiver<M, R> filtered(Peers.Receiver<M, R> receiver) {
    return (sender, message) ->
        cluster.bus().drops(sender, node.id(), message)
            ? Promise.<R>promise().future()
            : receiver.receive(sender, message);
  }

  void close() {
    transport.close();
  }

  public void dieInSilence() {
    if (current != null) {
      current.silent = true;
    }
  }

  public void forbid(boolean publishing) {
    forbidden = publishing;
  }

  /** Redis counts no subscriber of what this node publishes, as behind some proxies. */
  public void miscount() {
    miscounts = true;
  }

  @Override
  public Future<Long> publish(long to, Buffer message) {
    if (forbidden || node.setup().released()) {
      return Future.failedFuture(new Forbidden("NOPERM"));
    }
    return node.link()
        .publish(
            redis -> {
              redis.subscribers().removeIf(Subscriber::isClosed);
              List<Subscriber> reached =
                  redis.subscribers().stream().filter(one -> one.listensTo(to)).toList();
              reached.forEach(one -> one.push(message));
              return miscounts ? 0L : reached.size();
            });
  }

  @Override
  public Future<Void> subscribe(long own, Runnable onSubscribed, Handler<Buffer> messages) {
    Subscriber subscriber = new Subscriber(messages);
    current = subscriber;
    return node.link()
        .onNewConnection(redis -> redis.subscribers().add(subscriber))
        .compose(
            subscribed -> {
              if (!subscriber.isClosed()) {
                onSubscribed.run();
              }
              return Promise.<Void>promise().future();
            });
  }

  @Override
  public void unsubscribe() {
    current = null;
  }

  /** One connection, which stays with the server that it was made to. */
  final class Subscriber {
    private final Handler<Buffer> messages;
    private long lastArrival;
    private boolean silent;

    Subscriber(Handler<Buffer> messages) {
      this.messages = messages;
    }

    boolean isClosed() {
      return current != this || node.loop().hasCrashed();
    }

    boolean listensTo(long channel) {
      return channel == EVERYONE || channel == node.id();
    }

    void push(Buffer message) {
      if (!silent && node.link().hears() && !cluster.bus().losesOne()) {
        lastArrival = Math.max(lastArrival, world.now() + node.link().latency());
        world.after(lastArrival - world.now(), () -> node.loop().deliver(() -> arrive(message)));
      }
    }

    private void arrive(Buffer message) {
      if (!isClosed()) {
        messages.handle(message);
      }
    }
  }
}
