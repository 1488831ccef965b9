package io.corral.impl.cache;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Source;
import io.corral.impl.coherence.Loop;
import io.corral.impl.flight.CacheKey;
import io.corral.impl.flight.Flights;
import io.corral.impl.flight.LoadLimiter;
import io.vertx.core.AsyncResult;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Answers the reads of one cache: from the local tier, or else from the key's flight. {@link #hit}
 * and {@link #read} may be called from any thread, the rest on the loop.
 */
public final class ReadPath {
  /** As {@code newerThan}: any value will do. */
  public static final long ANY = Long.MIN_VALUE;

  /** As {@code newerThan}: only a load of this node's, begun for this read, will do. */
  public static final long OWN_LOAD = Long.MAX_VALUE;

  private static final int MOST_WAITING = 1_000_000;

  private final String name;
  private final int version;
  private final Loop loop;
  private final Counters<CacheEvent> counters = new Counters<>(CacheEvent.class);
  private final Tiers tiers;
  private final Flights<Read> flights = new Flights<>();
  private final Set<Read> unanswered = new LinkedHashSet<>();
  private long arrivals;
  private boolean closed;

  /** Makes the cache. The loop starts it, ahead of any read that follows. */
  public ReadPath(String name, CacheOptions options, Protocol protocol) {
    this.name = name;
    this.version = options.getVersion();
    this.loop = protocol.loop();
    SharedTier shared = new SharedTier(loop, protocol.store(), counters);
    Loading loading =
        new Loading(name, options, loop, protocol.coherence(), counters, () -> arrivals);
    this.tiers = new Tiers(options, protocol, shared, loading);
    loop.execute(tiers::start);
  }

  /** Returns the local copy if it may answer a read that starts now. No lock, no allocation. */
  public @Nullable Copy hit(@Nullable String key) {
    long now = loop.now();
    Copy copy = key == null ? null : tiers.find(key, now);
    return copy == null || copy.needsAttention(now, loop) ? null : copy;
  }

  /**
   * Answers a read that {@link #hit} did not.
   *
   * @param newerThan {@link #ANY}, {@link #OWN_LOAD}, or the load time of a value that was no use
   */
  public void read(String key, Origin origin, long newerThan, Promise<Answer> caller) {
    if (!loop.execute(() -> admit(key, origin, newerThan, caller))) {
      caller.fail(closedFailure());
    }
  }

  public Counters<CacheEvent> counters() {
    return counters;
  }

  /** What the cache holds and does at this moment. */
  public CacheState state() {
    LocalTier local = tiers.local();
    LoadLimiter limiter = tiers.loading().limiter();
    return new CacheState(
        local.count(), local.bytes(), flights.size(), limiter.running(), limiter.waiting());
  }

  /** Whether no caller is waiting. */
  public boolean isIdle() {
    return unanswered.isEmpty();
  }

  /** Fails the reads that are waiting, and all later ones. */
  public void close() {
    closed = true;
    tiers.stop();
    List.copyOf(unanswered).forEach(read -> fail(read, closedFailure()));
  }

  private void admit(String key, Origin origin, long newerThan, Promise<Answer> caller) {
    if (closed) {
      caller.fail(closedFailure());
    } else if (unanswered.size() >= MOST_WAITING) {
      caller.fail(
          new CorralException(
              ErrorCode.OVERLOADED, "cache " + name + " has " + MOST_WAITING + " reads waiting"));
    } else {
      Read read = arrive(new CacheKey(name, version, key), origin, caller, newerThan);
      unanswered.add(read);
      attempt(read);
    }
  }

  private Read arrive(
      CacheKey key, Origin origin, @Nullable Promise<Answer> caller, long newerThan) {
    return new Read(key, origin, caller, newerThan, ++arrivals, tiers.view(), loop.now());
  }

  /** One round of a read. */
  private void attempt(Read read) {
    String key = read.key().key();
    Copy copy = tiers.find(key, loop.now());
    if (copy != null && read.canUse(copy)) {
      answer(read, copy, Source.LOCAL);
      refreshIfDue(read, copy);
    } else if (flights.join(key, read)) {
      Flight flight = new Flight(tiers, read);
      flight.fly().onComplete(result -> land(flight, flights.land(key), result));
    }
  }

  private void refreshIfDue(Read read, Copy copy) {
    // A refresh never queues: the permits are needed by reads that have no value at all.
    if (copy.takeRefresh() && tiers.loading().limiter().hasPermit()) {
      attempt(arrive(read.key(), read.origin(), null, copy.stored().loadedAt()));
    }
  }

  /** Settles the reads that waited for a flight. The first of them started it. */
  private void land(Flight flight, List<Read> reads, AsyncResult<Found> result) {
    Found found = result.result();
    if (closed) {
      return;
    }
    if (result.cause() instanceof Origin.Withdrawn) {
      findAnotherLoader(reads);
    } else if (result.failed()) {
      if (result.cause() instanceof CorralException e && e.code() != ErrorCode.OVERLOADED) {
        reads.stream().skip(flight.isOwnLoad() ? 1 : 0).forEach(this::countSpared);
      }
      reads.forEach(read -> fail(read, result.cause()));
    } else if (found instanceof Found.Fetched fetched) {
      distribute(reads, fetched.stored(), fetched.source(), read -> false);
    } else if (found instanceof Found.Own own && own.noStore()) {
      distribute(reads.subList(0, 1), own.stored(), Source.ORIGIN, read -> true);
      reads.subList(1, reads.size()).forEach(this::loadAlone);
    } else if (found instanceof Found.Own own) {
      distribute(reads, own.stored(), Source.ORIGIN, read -> read.arrivedBefore(own));
    } else if (found instanceof Found.Withheld) {
      reads.forEach(this::loadAlone);
    } else {
      reads.forEach(this::goRoundAgain);
    }
  }

  /** Rule 4: gives a value to the reads that it may answer. The others go round again. */
  private void distribute(
      List<Read> reads, Stored stored, Source source, Predicate<Read> precedesLoad) {
    Read starter = reads.get(0);
    Copy copy = tiers.copyOf(starter.key(), stored);
    boolean current = tiers.local().isValid(copy) && tiers.isLeased();
    if (tiers.mayKeep(copy)) {
      tiers.local().put(starter.key().key(), copy);
    }
    List<Read> left = new ArrayList<>(0);
    for (Read read : reads) {
      if (precedesLoad.test(read)
          || (read.canUse(copy) && (current || read.isCoveredBy(copy, tiers.view())))) {
        if (source == Source.PEER || (source == Source.ORIGIN && read != starter)) {
          countSpared(read);
        }
        answer(read, copy, source);
      } else {
        left.add(read);
      }
    }
    left.forEach(this::goRoundAgain);
  }

  /** Counts a read that waited for a load which another read started. */
  private void countSpared(Read read) {
    if (!read.isRefresh()) {
      counters.increment(CacheEvent.PREVENTED_STAMPEDE);
    }
  }

  private void goRoundAgain(Read read) {
    if (!read.isRefresh()) {
      read.nextRound();
      attempt(read);
    }
  }

  private void loadAlone(Read read) {
    if (!read.isRefresh()) {
      Flight flight = new Flight(tiers, read);
      flight.load().onComplete(result -> land(flight, List.of(read), result));
    }
  }

  /** Starts again with a read whose loader is still there. The rest follow it. */
  private void findAnotherLoader(List<Read> reads) {
    Optional<Read> able = reads.stream().filter(read -> read.origin().isAvailable()).findFirst();
    if (able.isPresent()) {
      attempt(able.get());
      reads.stream().filter(read -> read != able.get()).forEach(this::attempt);
    } else {
      CorralException none =
          new CorralException(
              ErrorCode.LOAD_FAILED,
              "cache " + name + " has no loader on this node, and does not hold the key");
      reads.forEach(read -> fail(read, none));
    }
  }

  private void answer(Read read, Copy copy, Source source) {
    unanswered.remove(read);
    read.answer(copy, source);
  }

  private void fail(Read read, Throwable failure) {
    unanswered.remove(read);
    read.fail(failure);
  }

  private static CorralException closedFailure() {
    return new CorralException(ErrorCode.OVERLOADED, "this Corral node is closed");
  }
}
