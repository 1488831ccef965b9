package io.corral.impl.bus;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Peers;
import io.corral.impl.coherence.Roster;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.observe.Listeners;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Tells every node's listeners what an invalidation named, since the log holds only hashes. A node
 * that answers that it has no listener is left alone for a while, so a cluster with none sends next
 * to nothing. Call it on the loop.
 */
public final class Announcements {
  private static final long LEFT_ALONE = SECONDS.toNanos(5);
  private static final long GREETING_TIMEOUT = SECONDS.toNanos(1);

  /** The wait for a reply, with its consumer and its timer. */
  private static final int MESSAGE_BYTES = 1000;

  /**
   * An invalidation, as {@link Listeners#onInvalidation} takes it. The reply says if any listens.
   */
  record Named(String json) {}

  /** The sender has got a listener. */
  record Listening() {}

  private final Loop loop;
  private final Roster roster;
  private final Listeners listeners;
  private final Account account;
  private final Peers<Object, Boolean> peers;
  private final Map<Long, Long> deafUntil = new HashMap<>();

  /** A reply that a greeting has overtaken is out of date. */
  private long greetings;

  public Announcements(Loop loop, NodeBus bus, Roster roster, Listeners listeners, Budget budget) {
    this.loop = loop;
    this.roster = roster;
    this.listeners = listeners;
    this.account = budget.account(Use.LISTENERS, null);
    this.peers = bus.peers(Boolean.class);
    bus.route(
        Named.class,
        (sender, named) -> {
          listeners.onInvalidation(named.json);
          return succeededFuture(!listeners.isEmpty());
        });
    bus.route(
        Listening.class,
        (sender, greeting) -> {
          greetings++;
          deafUntil.remove(sender);
          return succeededFuture(true);
        });
  }

  /** Tells the other nodes that this one listens. It never fails. */
  public Future<Void> greet() {
    List<Future<Boolean>> acks =
        roster.others().stream().map(node -> peers.ask(node, new Listening())).toList();
    return loop.within(GREETING_TIMEOUT, Future.join(acks)).<Void>mapEmpty().otherwiseEmpty();
  }

  /** The JSON is made only if a listener may hear it. */
  public void announce(Supplier<String> invalidation) {
    long now = loop.now();
    deafUntil.values().removeIf(until -> until <= now);
    List<Long> audience =
        roster.others().stream().filter(node -> !deafUntil.containsKey(node)).toList();
    if (!audience.isEmpty() || !listeners.isEmpty()) {
      Named named = new Named(invalidation.get());
      listeners.onInvalidation(named.json);
      audience.forEach(node -> send(node, named));
    }
  }

  private void send(long node, Named named) {
    long greeted = greetings;
    account
        .admit(MESSAGE_BYTES + 3 * Weights.ofText(named.json), charge -> peers.ask(node, named))
        .onComplete(
            (listens, failure) -> {
              boolean deaf = failure == null ? !listens : isRefusal(failure);
              if (deaf && greetings == greeted) {
                deafUntil.put(node, loop.now() + LEFT_ALONE);
              }
            });
  }

  /** As from a node that does not know the message, or that is gone. */
  private static boolean isRefusal(Throwable failure) {
    return failure instanceof ReplyException reply && reply.failureType() != ReplyFailure.TIMEOUT;
  }
}
