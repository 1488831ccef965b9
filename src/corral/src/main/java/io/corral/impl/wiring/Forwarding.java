package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.bus.Errand;
import io.corral.impl.bus.Errands;
import io.corral.impl.bus.Forwarder;
import io.corral.impl.bus.Parcel;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.http.Downloads;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import io.corral.spi.RawReads;
import io.corral.spi.Reservation;
import io.corral.spi.RunningNode;
import io.vertx.core.Future;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Connects a node's forwarding, in both directions, to its loop and its budget. Make it on the
 * loop. Any thread may call it.
 *
 * <p>All caches share its accounts, since callers choose the names. None of them draws on the
 * reserve, so a flood leaves room for invalidations and the status.
 */
final class Forwarding {
  private final NodeLoop loop;
  private final Map<String, NodeCache> caches;
  private final ContextCallers callers;
  private final Forwarder forwarder;
  private final Account waiting;
  private final Account bodies;
  private final Downloads downloads;

  Forwarding(NodeLoop loop, Engine engine, Doors doors, Map<String, NodeCache> caches) {
    Budget budget = engine.budget();
    this.loop = loop;
    this.caches = caches;
    this.callers = new ContextCallers(doors.context().owner());
    this.forwarder = new Forwarder(loop, engine.bus(), engine.core().coherence().roster());
    this.waiting = budget.account(Use.READS, null);
    this.bodies = budget.account(Use.BODIES, null);
    this.downloads = new Downloads(loop, budget, budget.urgentAccount(Use.RESPONSES, null));
    Errands.serve(loop, engine.bus(), budget, new LocalErrands(loop, doors.context(), caches));
  }

  /** As {@link RunningNode#reads}. */
  Future<RawReads> reads(String name, long held) {
    NodeCache here = caches.get(name);
    if (here != null) {
      return succeededFuture(new ForwardedReads(this, name, here, held));
    }
    return onLoop(held, charge -> forwarder.isDeclared(name))
        .compose(
            declared ->
                declared
                    ? succeededFuture(new ForwardedReads(this, name, null, held))
                    : failedFuture(unknown(name)));
  }

  /** Whether this node's own tiers have all that the errand asks for. */
  Future<Boolean> isHeld(NodeCache here, Errand errand, long held) {
    TierLook look = here.look();
    return errand.keys().stream().allMatch(look::isLocal)
        ? succeededFuture(true)
        : onLoop(held + errand.bytes(), charge -> look.holdsAll(errand.keys()));
  }

  /** As {@link Forwarder#forward}. */
  Future<Parcel> forward(Errand errand, long held) {
    return onLoop(held + Forwarder.costOf(errand), charge -> forwarder.forward(errand, charge));
  }

  CorralException unknown(String name) {
    return new CorralException(
        ErrorCode.UNKNOWN_CACHE,
        "no node that answered declares cache %s; this one has %s"
            .formatted(Text.quote(name), new TreeSet<>(caches.keySet())));
  }

  Reservation reserve() {
    return new AccountReservation(bodies);
  }

  Downloads downloads() {
    return downloads;
  }

  private <T> Future<T> onLoop(long bytes, Function<Charge, Future<T>> task) {
    return callers.bind(
        waiting.admit(bytes, charge -> loop.call(waiting, () -> task.apply(charge))));
  }
}
