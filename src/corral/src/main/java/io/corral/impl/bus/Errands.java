package io.corral.impl.bus;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Peers;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs the errands that other nodes forward, and holds each result until it has been collected.
 * Make it on the loop.
 */
public final class Errands {
  /** A body up to this size goes with the news that it is ready. */
  static final int SMALL = (int) (4 * Sizes.KB);

  /** A larger one goes in pieces, so that neither the loop nor the bus is held up by it. */
  static final int PIECE = (int) (128 * Sizes.KB);

  private static final long LONGEST_POLL = Forwarder.SILENCE / 4;

  /** An errand that nobody has asked about for so long is dropped. */
  private static final long KEPT = Forwarder.SILENCE + SECONDS.toNanos(1);

  /** An errand, with its futures and its timers. */
  private static final long CALL_BYTES = 2 * Sizes.KB;

  /** This node's own caches. It is called on the loop. */
  public interface Workplace {
    boolean declares(String cache, int version);

    boolean loads(String cache);

    /** Runs the errand here, and never forwards it. The future ends in time, and on the loop. */
    Future<Parcel> run(Errand errand);
  }

  private record Docket(long sender, long number) {}

  private final Loop loop;
  private final Workplace here;
  private final Account account;
  private final Map<Docket, Commission> open = new HashMap<>();

  private Errands(Loop loop, Budget budget, Workplace here) {
    this.loop = loop;
    this.here = here;
    this.account = budget.account(Use.PEERS, null);
  }

  /** Takes other nodes' errands for as long as the bus listens. */
  public static void serve(Loop loop, NodeBus bus, Budget budget, Workplace here) {
    Peers.Receiver<Dispatch, Receipt> receiver = new Errands(loop, budget, here)::receive;
    bus.route(Dispatch.class, receiver);
  }

  private Future<Receipt> receive(long sender, Dispatch message) {
    if (message instanceof Dispatch.Survey survey) {
      boolean declares = here.declares(survey.cache(), survey.version());
      return succeededFuture(new Receipt.Ability(declares, declares && here.loads(survey.cache())));
    }
    if (message instanceof Dispatch.Begin begin) {
      return begin(new Docket(sender, begin.number()), begin);
    }
    Commission known = open.get(new Docket(sender, numberOf(message)));
    if (known != null && message instanceof Dispatch.Poll) {
      return known.poll();
    }
    if (known != null && message instanceof Dispatch.Pull pull) {
      return succeededFuture(known.piece(pull.from()));
    }
    if (known != null) {
      known.drop();
    }
    return succeededFuture(new Receipt.Declined());
  }

  private static long numberOf(Dispatch followUp) {
    if (followUp instanceof Dispatch.Poll poll) {
      return poll.number();
    }
    return followUp instanceof Dispatch.Pull pull
        ? pull.number()
        : ((Dispatch.Abandon) followUp).number();
  }

  private Future<Receipt> begin(Docket docket, Dispatch.Begin begin) {
    if (!canRun(begin) || open.containsKey(docket)) {
      return succeededFuture(new Receipt.Declined());
    }
    long cost = CALL_BYTES + begin.errand().bytes();
    Charge charge = account.tryCharge(cost);
    if (charge == null) {
      return succeededFuture(unsuccessful(account.refuse(cost)));
    }
    Commission commission = new Commission(docket, charge);
    open.put(docket, commission);
    Future<Receipt> first = commission.poll();
    // The keys are held until the errand ends, even if it has been dropped by then.
    charge
        .retain()
        .during(
            held ->
                here.run(begin.errand())
                    .map(commission::hold)
                    // A loader that was withdrawn, or a node that is closing, is not the caller's
                    // trouble while other nodes can load.
                    .otherwise(
                        failure -> canRun(begin) ? unsuccessful(failure) : new Receipt.Declined()))
        .otherwise(Errands::unsuccessful)
        .onSuccess(commission::end);
    return first;
  }

  private boolean canRun(Dispatch.Begin begin) {
    Errand errand = begin.errand();
    return here.declares(errand.cache(), errand.version())
        && (!begin.needsLoader() || here.loads(errand.cache()));
  }

  private static Receipt unsuccessful(Throwable failure) {
    return new Receipt.Unsuccessful(ForwardedFailure.write(failure));
  }

  /** One errand that this node has taken on. Its sender asks one thing about it at a time. */
  private final class Commission {
    final Docket docket;
    final Charge charge;
    Loop.Timer expiry = Loop.Timer.NONE;
    Promise<Receipt> polling = Promise.promise();
    @Nullable Receipt outcome;

    /** Empty unless it is to be pulled. */
    byte[] body = new byte[0];

    Commission(Docket docket, Charge charge) {
      this.docket = docket;
      this.charge = charge;
    }

    Future<Receipt> poll() {
      renew();
      Promise<Receipt> reply = Promise.promise();
      polling = reply;
      if (outcome != null) {
        end(outcome);
        return reply.future();
      }
      Loop.Timer timer =
          loop.schedule(LONGEST_POLL, () -> reply.tryComplete(new Receipt.Working()));
      return reply.future().andThen(sent -> timer.cancel());
    }

    /** Throws if there is no room to keep the body. */
    Receipt hold(Parcel parcel) {
      int size = parcel.body().length;
      charge.resize(CALL_BYTES + size);
      if (size <= SMALL) {
        return new Receipt.Ready(parcel.label(), size, parcel.body());
      }
      body = parcel.body();
      return new Receipt.Ready(parcel.label(), size, new byte[0]);
    }

    void end(Receipt last) {
      outcome = last;
      if (polling.tryComplete(last) && body.length == 0) {
        drop();
      }
    }

    Receipt piece(int from) {
      int to = from + Math.min(PIECE, body.length - from);
      Receipt piece = new Receipt.Piece(Arrays.copyOfRange(body, from, to));
      if (to == body.length) {
        drop();
      } else {
        renew();
      }
      return piece;
    }

    void renew() {
      expiry.cancel();
      expiry = loop.schedule(KEPT, this::drop);
    }

    void drop() {
      expiry.cancel();
      if (open.remove(docket, this)) {
        charge.release();
      }
    }
  }
}
