package io.corral.impl.read;

import static io.corral.impl.event.CacheEvent.STALE_ERROR;
import static io.corral.impl.event.CacheEvent.STALE_REVALIDATING;
import static io.corral.impl.event.CacheEvent.STALE_SLOW;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Mode;
import io.corral.Source;
import io.corral.impl.coherence.View;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CacheListener;
import io.corral.impl.event.Caller;
import io.corral.impl.event.Purpose;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.memory.Charge;
import io.corral.impl.tier.LocalTier;
import io.corral.impl.tier.Staleness;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.vertx.core.AsyncResult;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes each read round until it is answered: first the local tier, then the key's flight, and
 * again if what that brings is not for this read. Call it on the loop.
 */
final class Rounds {
  private final Reading reading;
  private final Loop loop;
  private final Tiers tiers;
  private final Staleness staleness;
  private final Loading loading;
  private final Admission admission;
  private final CacheListener listener;

  /** The keys that have a flight. */
  private final Map<String, WaitingReads> flights = new HashMap<>();

  private final Map<Long, Read> unanswered = new LinkedHashMap<>();
  private long arrivals;

  /** The last read that arrived while the invalidation after a bypass was owed. */
  private long lastWhileOwed;

  private boolean closed;

  Rounds(Reading reading) {
    this.reading = reading;
    this.loop = reading.loop();
    this.tiers = reading.tiers();
    this.staleness = tiers.staleness();
    this.loading = new Loading(reading, () -> arrivals, this::onLateValue);
    this.admission = new Admission(reading, loading.limiter());
    this.listener = reading.listener();
  }

  static CorralException closedFailure() {
    return new CorralException(ErrorCode.OVERLOADED, "this Corral node is closed");
  }

  Admission admission() {
    return admission;
  }

  LoadLimiter limiter() {
    return loading.limiter();
  }

  CacheState state() {
    if (!tiers.isStarted()) {
      return CacheState.EMPTY;
    }
    LocalTier local = tiers.local();
    return new CacheState(
        tiers.mode(),
        local.count(),
        local.bytes(),
        tiers.localLimit(),
        flights.size(),
        limiter().running(),
        limiter().waiting());
  }

  /** The key's flight, if it has one. */
  Inspection.@Nullable Fetching fetching(CacheKey key) {
    WaitingReads waiting = flights.get(key.key());
    List<Read> reads = waiting == null ? List.of() : waiting.all();
    Long loadingFor = loading.runningFor(key);
    if (reads.isEmpty() && loadingFor == null) {
      return null;
    }
    long age = reads.isEmpty() ? 0 : loop.now() - reads.get(0).arrivedAt();
    return new Inspection.Fetching(reads.size(), age, loadingFor, reading.election().followed(key));
  }

  boolean isIdle() {
    return unanswered.isEmpty();
  }

  void close() {
    closed = true;
    List.copyOf(unanswered.values()).forEach(read -> fail(read, closedFailure()));
  }

  /** Hands reads over to the loop. Any thread may call this one. */
  void submit(Query query, Caller caller, Map<String, Admitted> reads) {
    if (!loop.submit(this, () -> begin(query, caller, reads))) {
      reads.values().forEach(read -> read.answer().fail(closedFailure()));
    }
  }

  void begin(Query asked, Caller caller, Map<String, Admitted> admitted) {
    if (closed) {
      admitted.values().forEach(read -> read.answer().fail(closedFailure()));
      return;
    }
    Query query = tiers.mode() == Mode.BYPASS ? asked.newerThan(Query.BYPASS) : asked;
    Batch batch = admitted.size() > 1 ? new Batch(loop, loading::call) : null;
    Parent parent = query.parent();
    List<Read> reads = new ArrayList<>(admitted.size());
    admitted.forEach(
        (text, one) -> {
          CacheKey key = tiers.keyOf(text);
          Promise<Answer> promise = parent == null ? one.answer() : parent.await(key, one.answer());
          if (!promise.future().isComplete()) {
            reads.add(arrive(key, query, batch, caller, new Admitted(promise, one.charge())));
          }
        });
    reads.forEach(read -> unanswered.put(read.number(), read));
    reads.forEach(this::attempt);
  }

  private Read arrive(
      CacheKey key, Query query, @Nullable Batch batch, Caller caller, Admitted admitted) {
    arrivals++;
    if (tiers.owesSwitchBack()) {
      lastWhileOwed = arrivals;
    }
    return new Read(key, query, batch, caller, admitted, arrivals, tiers.view(), loop.now());
  }

  /** One round of a read. */
  private void attempt(Read read) {
    if (read.isOver()) {
      unanswered.remove(read.number());
      return;
    }
    String key = read.key().key();
    Copy copy = tiers.local().get(key);
    if (copy != null && answerLocally(read, copy)) {
      return;
    }
    WaitingReads waiting = flights.get(key);
    if (waiting == null) {
      startFlight(read);
    } else {
      waiting.add(read);
      read.onJoined();
    }
  }

  private void startFlight(Read starter) {
    String key = starter.key().key();
    Flight flight = new Flight(reading, loading, starter);
    WaitingReads waiting =
        new WaitingReads(
            reading, flight, (read, old) -> answerStale(read, old, Source.LOCAL, STALE_SLOW));
    flights.put(key, waiting);
    waiting.add(starter);
    // It pays for the flight, which goes on if the read is answered early.
    boolean paid = starter.charge().tryRetain();
    flight
        .fly()
        .onComplete(
            result -> {
              flights.remove(key);
              land(flight, waiting.onLanded(), result);
              if (paid) {
                starter.charge().release();
              }
            });
  }

  private void land(Flight flight, List<Read> reads, AsyncResult<Found> result) {
    if (closed) {
      reads.forEach(read -> fail(read, closedFailure()));
    } else {
      // The value counts once, until the last of its readers has it.
      reads.forEach(read -> read.charge().keep(flight.charges().forAnswer(read, result.result())));
      reads.forEach(read -> read.caller().span().link(flight.span()));
      settle(flight, reads, result);
    }
    flight.release();
  }

  /** Settles the reads that waited for a flight. The first of them started it. */
  private void settle(Flight flight, List<Read> reads, AsyncResult<Found> result) {
    Found found = result.result();
    flight.known().onLanded(found);
    if (result.cause() instanceof Origin.Withdrawn) {
      findAnotherLoader(flight, reads);
    } else if (result.failed()) {
      fallBack(flight, reads, result.cause());
    } else if (found instanceof Found.Failed failed) {
      onFailure(flight, reads, failed);
    } else if (found instanceof Found.Fetched fetched) {
      distribute(reads, fetched.copy(), fetched.source(), read -> false);
    } else if (found instanceof Found.Own own && own.noStore()) {
      Copy copy = tiers.copyOf(reads.get(0).key(), own.stored());
      answer(reads.get(0), Answer.of(copy, Source.ORIGIN, true));
      reads.subList(1, reads.size()).forEach(this::loadAlone);
    } else if (found instanceof Found.Own own) {
      Copy copy = tiers.copyOf(reads.get(0).key(), own.stored());
      distribute(reads, copy, Source.ORIGIN, read -> read.arrivedBefore(own));
    } else if (found instanceof Found.Withheld) {
      reads.forEach(this::loadAlone);
    } else {
      reads.forEach(this::goRoundAgain);
    }
  }

  /** Rule 4: gives a value to the reads that it may answer. The others go round again. */
  private void distribute(
      List<Read> reads, Copy found, Source source, Predicate<Read> precedesLoad) {
    Read starter = reads.get(0);
    Copy copy = tiers.keep(found);
    boolean current = tiers.isCurrent(copy) && tiers.isLeased();

    List<Read> left = new ArrayList<>(0);
    for (Read read : reads) {
      if (precedesLoad.test(read) || (read.canUse(copy) && (current || isCovered(read, copy)))) {
        if (source == Source.PEER || (source == Source.ORIGIN && read != starter)) {
          countSpared(read);
        }
        answer(read, Answer.of(copy, source));
      } else {
        left.add(read);
      }
    }
    left.removeIf(read -> answerStale(read, copy, source, STALE_REVALIDATING));
    left.forEach(this::goRoundAgain);
  }

  /** A load that timed out has stored its value after all. */
  private void onLateValue(Copy copy) {
    WaitingReads waiting = flights.get(copy.key());
    if (waiting != null) {
      waiting.offer(read -> answerIfCurrent(read, copy, Source.ORIGIN));
    }
  }

  /** Rule 4(a). */
  private boolean answerIfCurrent(Read read, Copy copy, Source source) {
    boolean allowed =
        tiers.mayServe(read.query().isNested()) && tiers.isCurrent(copy) && read.canUse(copy);
    if (allowed) {
      answer(read, Answer.of(copy, source));
    }
    return allowed;
  }

  private boolean answerLocally(Read read, Copy copy) {
    if (answerIfCurrent(read, copy, Source.LOCAL)) {
      // An early refresh never queues: the permits are needed by reads that have no value at all.
      if (!read.origin().isPerCall() && copy.takeRefresh() && limiter().hasPermit()) {
        refresh(read, copy, CacheEvent.REFRESH_EARLY);
      }
      return true;
    }
    // Once loads have been failing, only the read that tries again waits for that.
    boolean failing =
        staleness.isPausing(copy) || (copy.pause() > 0 && flights.containsKey(read.key().key()));
    return answerStale(read, copy, Source.LOCAL, failing ? STALE_ERROR : STALE_REVALIDATING);
  }

  /** Rule 14. Returns whether a window let the copy answer. */
  private boolean answerStale(Read read, Copy copy, Source source, CacheEvent reason) {
    boolean afterError = reason != STALE_REVALIDATING;
    boolean allowed =
        read.takesStale()
            && !read.isOver()
            && read.wants(copy)
            && tiers.mayServe(read.query().isNested())
            && tiers.isValid(copy)
            && (afterError
                ? staleness.servesAfterError(copy)
                : staleness.servesWhileRevalidating(copy) && !mustRefreshItself(read, copy));
    if (allowed) {
      listener.on(reason);
      answer(read, staleness.answer(copy, source, read.hasSeenFailure() || reason == STALE_SLOW));
      if (!afterError) {
        refresh(read, copy, CacheEvent.REFRESH_STALE);
      }
    }
    return allowed;
  }

  /** A loader that ends with its call can only refresh a value while that call waits. */
  private boolean mustRefreshItself(Read read, Copy old) {
    return read.origin().isPerCall() && needsRefresh(read, old);
  }

  private boolean needsRefresh(Read read, Copy old) {
    return !flights.containsKey(read.key().key()) && !staleness.isPausing(old);
  }

  private void refresh(Read read, Copy old, CacheEvent reason) {
    Charge charge =
        needsRefresh(read, old) ? reading.waiting().tryCharge(Admitted.costOf(old.key())) : null;
    if (charge != null) {
      listener.on(reason);
      Query query = Query.of(read.origin()).newerThan(old.loadedAt());
      attempt(
          arrive(
              read.key(),
              query,
              read.batch(),
              read.caller().ofRefresh(),
              Admitted.inBackground(charge)));
    }
  }

  /** Rule 4(b). A position that lacks the record of a switch back does not cover that. */
  private boolean isCovered(Read read, Copy copy) {
    return read.number() > lastWhileOwed && read.isCoveredBy(copy, tiers.view());
  }

  /**
   * A read that came after the key was invalidated had no use for that load, nor has for its
   * failure.
   */
  private void onFailure(Flight flight, List<Read> reads, Found.Failed failed) {
    View view = tiers.view();
    long begun = view.locate(failed.stamp());
    boolean overtaken =
        begun != View.NOWHERE
            && !view.isCurrent(begun, Copy.likelyScopes(reads.get(0).key(), flight.known().best()));
    Map<Boolean, List<Read>> late =
        reads.stream()
            .collect(
                Collectors.partitioningBy(
                    read -> overtaken && read.round() == 1 && read.arrivedAfter(begun)));
    List<Read> waited = late.getOrDefault(false, List.of());
    if (failed.failure().code() != ErrorCode.OVERLOADED) {
      waited.stream()
          .filter(read -> !flight.isOwnLoad() || read != reads.get(0))
          .forEach(this::countSpared);
    } else if (flight.isOwnLoad()) {
      admission.onLoadRefused();
    }
    fallBack(flight, waited, failed.failure());
    late.getOrDefault(true, List.of()).forEach(this::goRoundAgain);
  }

  /** Answers from a stale value where a window allows it, and fails the other reads. */
  private void fallBack(Flight flight, List<Read> reads, Throwable failure) {
    Copy old = flight.known().best();
    if (old != null) {
      staleness.onFailure(old);
    }
    for (Read read : reads) {
      read.onLoadFailed();
      if (old != null && answerStale(read, old, Source.LOCAL, STALE_ERROR)) {
        continue;
      }
      if (read.origin().failsAlone() && flight.isFailureOfAnother(read, failure)) {
        loadAlone(read);
      } else {
        fail(read, failure);
      }
    }
  }

  /** Counts a read that waited for a load which another read started. */
  private void countSpared(Read read) {
    if (read.isFor(Purpose.ANSWER)) {
      listener.on(CacheEvent.PREVENTED_STAMPEDE);
    }
  }

  private void goRoundAgain(Read read) {
    if (goesOn(read)) {
      read.nextRound();
      attempt(read);
    }
  }

  private void loadAlone(Read read) {
    if (!goesOn(read)) {
      return;
    }
    if (!read.charge().tryResize(read.query().costOf(read.key().key()))) {
      fail(read, reading.waiting().refuse(0));
      return;
    }
    Flight flight = new Flight(reading, loading, read);
    flight.load().onComplete(result -> land(flight, List.of(read), result));
  }

  /** The flight's result was not for this read. It ends there if nobody is waiting for it. */
  private boolean goesOn(Read read) {
    read.charge().keep(null);
    if (read.isOver() || read.isFor(Purpose.REFRESH)) {
      fail(read, new CorralException(ErrorCode.LOAD_FAILED, "no newer value was found"));
      return false;
    }
    return true;
  }

  /** Starts again with a read whose loader is still there. The rest follow it. */
  private void findAnotherLoader(Flight flight, List<Read> reads) {
    Optional<Read> able =
        reads.stream().filter(read -> !read.isOver() && read.origin().isAvailable()).findFirst();
    if (able.isPresent()) {
      attempt(able.get());
      reads.stream().filter(read -> read != able.get()).forEach(this::attempt);
    } else {
      String none =
          "cache " + reading.cache() + " has no loader on this node, and does not hold the key";
      fallBack(flight, reads, new CorralException(ErrorCode.LOAD_FAILED, none));
    }
  }

  // A read may be over already: answered ahead of its flight, or failed to break a cycle.
  private void answer(Read read, Answer answer) {
    unanswered.remove(read.number());
    read.answer().tryComplete(answer);
  }

  private void fail(Read read, Throwable failure) {
    unanswered.remove(read.number());
    read.answer().tryFail(failure);
  }
}
