package io.corral.impl.bus;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.bus.LoaderDirectory.Runner;
import io.corral.impl.coherence.Peers;
import io.corral.impl.coherence.Roster;
import io.corral.impl.memory.Charge;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/**
 * Takes errands to a node that can load their cache, and to the next if that one goes. Call it on
 * the loop.
 *
 * <p>Each errand is a read of its own there, which begins after its caller's did, and nothing that
 * it brings is kept here. So it is as fresh as a read on that node.
 *
 * <p>It polls for the result, and pulls a large one in pieces once it has room.
 */
public final class Forwarder {
  /** A node that is running an errand says so four times as often. */
  static final long SILENCE = SECONDS.toNanos(2);

  /** No other node has run the errand. */
  public static final class Unserved extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean fellSilent;

    Unserved(boolean fellSilent) {
      super("no other node can load the cache", null, false, false);
      this.fellSilent = fellSilent;
    }

    /** Whether one that could have done so stopped answering. */
    public boolean fellSilent() {
      return fellSilent;
    }
  }

  private final Loop loop;
  private final Peers<Dispatch, Receipt> peers;
  private final LoaderDirectory directory;
  private long numbers;

  public Forwarder(Loop loop, NodeBus bus, Roster roster) {
    this.loop = loop;
    this.peers = bus.peers(Receipt.class);
    this.directory = new LoaderDirectory(loop, roster, peers);
  }

  /** What an errand holds here until its body comes: its messages, and a small body. */
  public static long costOf(Errand errand) {
    return NodeBus.COPIES * (errand.bytes() + Errands.SMALL);
  }

  /** Whether another node would take errands for the cache. */
  public Future<Boolean> isDeclared(String cache) {
    return directory
        .find(new Dispatch.Survey(cache, Errand.ANY_VERSION), 0, Set.of())
        .map(Objects::nonNull);
  }

  /**
   * Fails as the errand did, or with {@link Unserved}.
   *
   * @param charge grows by a large body, before that is sent
   */
  public Future<Parcel> forward(Errand errand, Charge charge) {
    Trip trip = new Trip(errand, charge);
    trip.findRunner();
    return trip.result.future();
  }

  /** One errand. Reads and warmings are safe to repeat, so any doubt sends it to another node. */
  private final class Trip {
    final Promise<Parcel> result = Promise.promise();
    final Errand errand;
    final Charge charge;
    final long withoutBody;
    final Dispatch.Survey wanted;
    final Set<Runner> tried = new HashSet<>();
    boolean fellSilent;
    long number;

    Trip(Errand errand, Charge charge) {
      this.errand = errand;
      this.charge = charge;
      this.withoutBody = charge.bytes();
      this.wanted = new Dispatch.Survey(errand.cache(), errand.version());
    }

    void findRunner() {
      int hash = errand.keys().isEmpty() ? 0 : errand.keys().get(0).hashCode();
      directory
          .find(wanted, hash, tried)
          .onSuccess(
              runner -> {
                if (runner == null) {
                  result.fail(new Unserved(fellSilent));
                } else {
                  number = ++numbers;
                  await(runner, new Dispatch.Begin(number, runner.loads(), errand));
                }
              });
    }

    void await(Runner runner, Dispatch question) {
      ask(runner, question)
          .onSuccess(
              receipt -> {
                if (receipt instanceof Receipt.Working) {
                  await(runner, new Dispatch.Poll(number));
                } else if (receipt instanceof Receipt.Unsuccessful failed) {
                  result.fail(ForwardedFailure.read(failed.failure()));
                } else if (receipt instanceof Receipt.Ready ready) {
                  collect(runner, ready);
                } else {
                  passOver(runner);
                }
              })
          .onFailure(failure -> giveUp(runner, failure));
    }

    void collect(Runner runner, Receipt.Ready ready) {
      int size = ready.size();
      if (ready.small().length == size) {
        result.complete(new Parcel(ready.label(), ready.small()));
        return;
      }
      try {
        charge.resize(withoutBody + size + (long) NodeBus.COPIES * Math.min(size, Errands.PIECE));
      } catch (CorralException noRoom) {
        giveUp(runner, noRoom);
        return;
      }
      pull(runner, new Parcel(ready.label(), new byte[size]), 0);
    }

    void pull(Runner runner, Parcel parcel, int from) {
      int left = parcel.body().length - from;
      if (left == 0) {
        result.complete(parcel);
        return;
      }
      ask(runner, new Dispatch.Pull(number, from))
          .onSuccess(
              receipt -> {
                if (receipt instanceof Receipt.Piece piece
                    && piece.bytes().length > 0
                    && piece.bytes().length <= left) {
                  System.arraycopy(piece.bytes(), 0, parcel.body(), from, piece.bytes().length);
                  pull(runner, parcel, from + piece.bytes().length);
                } else {
                  passOver(runner);
                }
              })
          .onFailure(failure -> giveUp(runner, failure));
    }

    /** A node that has answered a survey refuses a message only if it has no room for the reply. */
    Future<Receipt> ask(Runner runner, Dispatch question) {
      Future<Receipt> reply =
          succeededFuture(question).compose(sent -> peers.ask(runner.node(), sent));
      return loop.within(SILENCE, reply)
          .recover(
              failure ->
                  failedFuture(
                      failure instanceof ReplyException refusal
                              && refusal.failureType() == ReplyFailure.RECIPIENT_FAILURE
                          ? new CorralException(
                              ErrorCode.OVERLOADED,
                              "the node that can load cache %s has no room for its answer; try again later"
                                  .formatted(errand.cache()))
                          : failure));
    }

    void giveUp(Runner runner, Throwable why) {
      if (why instanceof CorralException) {
        result.fail(why);
        peers.tell(runner.node(), new Dispatch.Abandon(number));
      } else {
        fellSilent |= why instanceof TimeoutException;
        passOver(runner);
      }
    }

    void passOver(Runner runner) {
      tried.add(runner);
      directory.forget(wanted, runner.node());
      findRunner();
    }
  }
}
