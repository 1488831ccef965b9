package io.corral.impl.coherence;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's part in keeping the cluster fresh. Call it on the loop. */
public final class Coherence implements Peers.Receiver<Notice, Void> {
  private static final Logger LOG = System.getLogger(Coherence.class.getName());
  private static final long READY_WITHOUT_LEASE = SECONDS.toNanos(5);

  /** A full log is 250 round trips, during which every read would go to the origin. */
  private static final long LONGEST_START = SECONDS.toNanos(60);

  private static final long GREETING_TIMEOUT = SECONDS.toNanos(1);
  private static final long LEAVE_TIMEOUT = SECONDS.toNanos(1);

  /** Holds local copies, which depend on the view. */
  public interface Copies {
    /** Every copy is void. New ones belong to this view. */
    void onReset(View view);

    /** Drop the copies that carry one of these scopes, as best you can. */
    void onDrop(long[] scopes);

    /** The node hears of no more invalidations: serve no copy again, lease or no lease. */
    void onLeft();
  }

  private final Loop loop;
  private final Log log;
  private final long confirmTimeout;
  private final Roster roster;
  private final Setups setups;
  private final Route route;
  private final LogFollower follower;
  private final Ride ride;
  private final Confirmations confirmations;
  private final Appender appender;
  private final Archive archive;
  private final List<Copies> copies = new ArrayList<>();
  private final Promise<Void> joined = Promise.promise();
  private Log.@Nullable Synced lastReply;
  private @Nullable Throwable trouble;
  private volatile @Nullable String refusal;
  private @Nullable Future<Void> left;
  private Loop.Timer giveUp = Loop.Timer.NONE;
  private long lastChance;
  private long behind;
  private long withoutRedisAt = Long.MIN_VALUE;
  private boolean stopped;

  public Coherence(
      long self,
      Settings settings,
      Supplier<Witnesses> witnesses,
      long confirmTimeout,
      LongPredicate roomForUnlogged,
      Loop loop,
      Log log,
      Peers<Notice, Void> peers,
      Peers<Ask, Vouch> vouchers) {
    this.loop = loop;
    this.log = log;
    this.confirmTimeout = confirmTimeout;
    this.roster = new Roster(self, peers);
    this.setups = new Setups(settings, witnesses);
    this.route = new Route(loop, log, peers);
    this.follower = new LogFollower(settings, loop, log, roster, setups, route, new Follows());
    this.ride = new Ride(setups, loop, roster, follower, vouchers);
    this.confirmations = new Confirmations(loop, roster, follower, ride, peers);
    this.appender =
        new Appender(
            loop,
            log,
            follower,
            confirmations,
            new Unlogged(roomForUnlogged),
            this::dropEverywhere);
    this.archive = new Archive(loop, log, follower::view);
  }

  /**
   * Joins the roster. The future succeeds once the node is leased and known to its peers, so that
   * they agree on arbiters from its first read, or after 5 s with neither a lease nor a page of the
   * log. Only a {@link Log.Refusal} fails it.
   */
  public Future<Void> start() {
    lastChance = loop.now() + LONGEST_START;
    awaitLease();
    follower.sync();
    return joined
        .future()
        .andThen(any -> giveUp.cancel())
        .compose(
            leased -> loop.within(GREETING_TIMEOUT, roster.greeted()).otherwiseEmpty().mapEmpty());
  }

  private void awaitLease() {
    giveUp.cancel();
    giveUp =
        loop.schedule(Math.min(READY_WITHOUT_LEASE, lastChance - loop.now()), joined::tryComplete);
  }

  public View view() {
    return follower.view();
  }

  public RedisClock clock() {
    return follower.clock();
  }

  public Roster roster() {
    return roster;
  }

  /** Answers the peers that cannot reach Redis. */
  public Peers.Receiver<Ask, Vouch> voucher() {
    return ride;
  }

  /** Whether the lease is one from the peers. */
  public boolean isRiding() {
    return ride.isRiding() && view().isLeased(loop.now());
  }

  /** How often the lease has been lost. Any thread may ask. */
  public long lapses() {
    return follower.lapses();
  }

  /** Whether there has been a sync, and the last one succeeded. */
  public boolean isInSync() {
    return joined.future().isComplete() && trouble == null;
  }

  /** Whether it or a peer has ridden or kept its copies into a new epoch, or it cannot sync now. */
  public boolean hasDoneWithoutRedisSince(long time) {
    return trouble != null || withoutRedisAt >= time;
  }

  /** Why the last sync failed, or earned a node that has no lease none; otherwise null. */
  public @Nullable String trouble() {
    if (behind > 0 && !view().isLeased(loop.now())) {
      return "it is reading Redis's log, and has " + behind + " records to go";
    }
    return trouble == null ? null : Text.reason(trouble);
  }

  /** Why Redis has refused a node that has yet to sync, or null. Any thread may ask. */
  public @Nullable String refusal() {
    return refusal;
  }

  /** How many invalidations wait for Redis to come back. */
  public int unlogged() {
    return appender.unlogged().size();
  }

  /** Whether one of those would end a value whose load began at that time. */
  public boolean owesInvalidation(long[] scopes, long begunAt) {
    return appender.unlogged().covers(scopes, begunAt);
  }

  public Archive archive() {
    return archive;
  }

  public Outlook outlook() {
    Log.Synced last = lastReply;
    String noRide = isRiding() ? null : noRide();
    return new Outlook(
        route.lastHeardOf(),
        last == null || !last.server().isEmpty(),
        last == null ? 0 : last.admittedIn(),
        noRide == null ? ride.left() : 0,
        noRide);
  }

  private @Nullable String noRide() {
    if (setups.noRide() != null) {
      return setups.noRide();
    } else if (roster.otherMembers().isEmpty()) {
      return "it is the only node";
    } else if (!roster.otherMembers().stream().allMatch(roster::hasReached)) {
      return "a node on the roster has no lease, or does not answer over the event bus";
    } else if (ride.left() == 0) {
      return trouble == null
          ? "Redis's log must first be " + Durations.format(setups.longestHold()) + " old"
          : "it has no ride left";
    }
    return null;
  }

  public void watch(Copies holder) {
    copies.add(holder);
    holder.onReset(view());
    if (left != null) {
      holder.onLeft();
    }
  }

  public void unwatch(Copies holder) {
    copies.remove(holder);
  }

  /** Succeeds once no read that starts later can return a value from before this call. */
  public Future<Void> invalidate(long[] scopes) {
    return invalidate(scopes, null);
  }

  /** The same, with a write's record after those of the scopes. */
  public Future<Void> invalidate(long[] scopes, @Nullable OwnRecord own) {
    return invalidate(scopes, own, () -> {});
  }

  /** The same, and tells when the work has ended, which may be after the caller has given up. */
  public Future<Void> invalidate(long[] scopes, @Nullable OwnRecord own, Runnable onEnded) {
    Future<Void> confirmed =
        stopped ? failedFuture("the node has stopped") : appender.append(scopes, own);
    confirmed.onComplete(ended -> onEnded.run());
    return loop.within(confirmTimeout, confirmed)
        .recover(
            failure ->
                failedFuture(
                    new CorralException(
                        ErrorCode.UNCONFIRMED,
                        "the invalidation is not confirmed, and is safe to repeat: "
                            + Text.reason(failure)
                            + hindrance())));
  }

  private String hindrance() {
    long wait = trouble == null ? outlook().admittedIn() : 0;
    return wait == 0
        ? ""
        : "; nodes that this one does not know may be serving without Redis for "
            + (NANOSECONDS.toSeconds(wait) + 1)
            + "s more";
  }

  /** Succeeds once every record that is in the log now is as good as confirmed. */
  public Future<Void> barrier() {
    return stopped
        ? failedFuture("the node has stopped")
        : loop.within(confirmTimeout, appender.barrier());
  }

  /** Whether no invalidation is under way. */
  public boolean isIdle() {
    return appender.isIdle() && confirmations.isIdle();
  }

  /**
   * Stops serving, syncing and vouching, and only then leaves the roster. It never fails. The node
   * can still invalidate, but succeeds only with every other's ack.
   */
  public Future<Void> leave() {
    if (left == null) {
      follower.stop();
      ride.cancel();
      copies.forEach(Copies::onLeft);
      roster.tellOthers(new Notice.Goodbye());
      left =
          loop.within(LEAVE_TIMEOUT, log.leave(follower.caller(), roster.self())).otherwiseEmpty();
    }
    return left;
  }

  /** Fails the invalidations under way, and all later ones, and leaves. */
  public Future<Void> stop() {
    stopped = true;
    appender.stop();
    confirmations.stop();
    return leave();
  }

  @Override
  public Future<Void> receive(long sender, Notice notice) {
    if (notice instanceof Records records) {
      return follower.catchUp(records);
    }
    if (notice instanceof Notice.Drop drop) {
      appender.unlogged().add(drop.scopes(), loop.now());
      dropHere(drop.scopes());
    } else if (notice instanceof Notice.Ended ended) {
      if (route.onEnded(ended.epochs())) {
        follower.sync();
      }
    } else if (notice instanceof Notice.Goodbye) {
      roster.remove(sender);
      confirmations.onDeparted(sender);
    } else if (notice instanceof Notice.Outage outage) {
      withoutRedisAt = Math.max(withoutRedisAt, loop.now() - outage.ago());
    } else if (notice instanceof Notice.Hello) {
      return welcome(sender);
    }
    return succeededFuture();
  }

  private Future<Void> welcome(long newcomer) {
    if (withoutRedisAt != Long.MIN_VALUE) {
      roster.tell(newcomer, new Notice.Outage(loop.now() - withoutRedisAt));
    }
    return roster.others().contains(newcomer) ? succeededFuture() : follower.sync();
  }

  private void dropEverywhere(long[] scopes) {
    dropHere(scopes);
    roster.tellOthers(new Notice.Drop(scopes));
  }

  private void dropHere(long[] scopes) {
    copies.forEach(holder -> holder.onDrop(scopes));
  }

  private final class Follows implements LogFollower.Listener {
    @Override
    public void onReset(boolean cold) {
      ride.cancel();
      if (cold) {
        copies.forEach(holder -> holder.onReset(view()));
      } else {
        withoutRedisAt = loop.now();
      }
    }

    @Override
    public void onSynced(Log.Synced reply, long askedAt, long mayRide) {
      lastReply = reply;
      refusal = null;
      behind = 0;
      if (ride.isRiding()) {
        withoutRedisAt = loop.now();
      }
      ride.onSynced(askedAt, mayRide);
      confirmations.onSynced(reply, askedAt);
      appender.retry();
      joined.tryComplete();
      if (trouble != null) {
        LOG.log(Level.INFO, "In sync with Redis again");
        trouble = null;
      }
    }

    @Override
    public void onBehind(long records) {
      behind = records;
      if (!joined.future().isComplete()) {
        awaitLease();
      }
    }

    @Override
    public void onFailed(Throwable failure) {
      behind = 0;
      boolean refused = failure instanceof Log.Refusal;
      if (refused && joined.tryFail(failure)) {
        return;
      }
      if (refused && lastReply == null) {
        refusal = Text.reason(failure);
      }
      if (trouble == null || (refused && !(trouble instanceof Log.Refusal))) {
        LOG.log(
            failure instanceof Log.Closed ? Level.INFO : Level.WARNING,
            "Cannot sync with Redis: " + Text.reason(failure));
      }
      trouble = failure;
    }
  }
}
