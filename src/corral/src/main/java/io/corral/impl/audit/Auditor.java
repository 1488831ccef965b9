package io.corral.impl.audit;

import static java.util.stream.Collectors.joining;

import io.corral.impl.audit.CopyCheck.CheckResult;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Audits one cache on one node: it picks the copies to check, paces their loads, and acts on the
 * results. It has no timer while nothing is served. Make it on any thread, and use it on the loop.
 */
public final class Auditor {
  /** How many mismatches are listed. */
  public static final int MOST_LISTED = 10;

  private static final Logger LOG = System.getLogger(Auditor.class.getName());
  private static final int MOST_TAGS_LISTED = 16;

  /** A check, with its futures and its timer. */
  private static final int CHECK_BYTES = 1000;

  private final Auditing auditing;
  private final Tiers tiers;
  private final Loop loop;
  private final long interval;
  private final Account account;
  private final Likeness likeness;
  private final ServedKeys served = new ServedKeys();

  /** The keys that are being checked, each with the timer of its grace. */
  private final Map<String, Loop.Timer> checks = new LinkedHashMap<>();

  /** The checks whose grace is not over, and those that then wait to load. */
  private final Deque<Promise<Void>> inGrace = new ArrayDeque<>();

  private final Deque<Promise<Void>> due = new ArrayDeque<>();
  private final Deque<Mismatch> latest = new ArrayDeque<>();
  private Loop.Timer timer = Loop.Timer.NONE;
  private boolean closed;

  public Auditor(Auditing auditing) {
    this.auditing = auditing;
    this.tiers = auditing.tiers();
    this.loop = tiers.loop();
    this.interval = (long) Math.ceil(1e9 / auditing.perSecond());
    this.account = tiers.budget().account(Use.VALUES, auditing.cache());
    this.likeness = new Likeness(loop);
  }

  /** A hit is worth more than a miss, whose value has only just been loaded. */
  public void onServed(String key, boolean hit) {
    if (!closed) {
      served.add(key, /* displaces= */ hit, loop.random());
      wake();
    }
  }

  /** About how many bytes its served keys hold. */
  public long bytes() {
    return served.bytes();
  }

  /** The newest first. */
  public List<Mismatch> latest() {
    return List.copyOf(latest);
  }

  /** Ends the checks under way, and counts none of them. */
  public void close() {
    closed = true;
    timer.cancel();
    served.clear();
    checks.values().forEach(Loop.Timer::cancel);
    for (Deque<Promise<Void>> line : List.of(inGrace, due)) {
      while (!line.isEmpty()) {
        line.remove().fail("the cache is closed");
      }
    }
  }

  private void wake() {
    if (timer == Loop.Timer.NONE) {
      timer = loop.schedule(0, this::takeTurn);
    }
  }

  /** Each turn begins at most one load, and the next comes a whole interval later. */
  private void takeTurn() {
    if (due.isEmpty() && served.isEmpty()) {
      timer = Loop.Timer.NONE;
      return;
    }
    timer = loop.schedule(interval, this::takeTurn);
    if (!auditing.reloader().hasPermit()) {
      served.clear();
    } else if (!due.isEmpty()) {
      due.remove().complete();
    } else if (!mayBegin()) {
      served.clear();
    } else {
      beginAny();
    }
  }

  /** Copies are held through their grace, and must leave the room for values to live reads. */
  private boolean mayBegin() {
    return tiers.isStarted()
        && CopyCheck.canTell(tiers)
        && auditing.origin().isAvailable()
        && account.held() < tiers.budget().forASlice();
  }

  private void beginAny() {
    while (!served.isEmpty()) {
      String key = served.take(loop.random());
      Copy copy = checks.containsKey(key) ? null : tiers.local().peek(key);
      if (copy != null && copy.trust() == Stored.Trust.FULL && tiers.isFresh(copy)) {
        begin(copy);
        return;
      }
    }
  }

  private void begin(Copy copy) {
    // The local tier may let go of the copy meanwhile.
    Charge charge = account.tryCharge(CHECK_BYTES + copy.fullSize());
    if (charge == null) {
      return;
    }
    String key = copy.key();
    long age = copy.age(loop.now());
    checks.put(key, Loop.Timer.NONE);
    charge
        .during(held -> new CopyCheck(auditing, likeness, copy).run(() -> secondTurn(key)))
        .onComplete(
            (result, failure) -> {
              checks.remove(key);
              if (failure == null && !closed) {
                conclude(copy, age, result);
              }
            });
  }

  private Future<Void> secondTurn(String key) {
    if (closed) {
      return Future.failedFuture("the cache is closed");
    }
    Promise<Void> turn = Promise.promise();
    inGrace.add(turn);
    Runnable endGrace =
        () -> {
          inGrace.remove(turn);
          due.add(turn);
          wake();
        };
    checks.put(key, loop.schedule(auditing.grace().getAsLong(), endGrace));
    return turn.future();
  }

  private void conclude(Copy copy, long age, CheckResult result) {
    switch (result) {
      case SAME -> auditing.listener().on(CacheEvent.AUDIT_SAME);
      case UNSURE -> auditing.listener().on(CacheEvent.AUDIT_UNSURE);
      case UNLIKE_ITS_WRITE -> {
        // The next copy is a loader's, and so can be judged.
        auditing.invalidate().accept(copy.key());
        auditing.listener().on(CacheEvent.AUDIT_UNSURE);
      }
      case DIFFERS -> {
        list(copy, age);
        auditing.listener().on(CacheEvent.AUDIT_DIFFERS);
        auditing.invalidate().accept(copy.key());
      }
      case EXPLAINED -> {}
    }
  }

  private void list(Copy copy, long age) {
    List<String> tags = copy.stored().tags().stream().limit(MOST_TAGS_LISTED).toList();
    latest.addFirst(new Mismatch(copy.key(), age, tags, loop.now()));
    if (latest.size() > MOST_LISTED) {
      latest.removeLast();
    }
    LOG.log(
        Level.WARNING,
        "The audit of cache %s is invalidating the key %s, which differs from the origin and was not invalidated; it was %s old, with the tags %s"
            .formatted(
                auditing.cache(),
                Text.quote(copy.key()),
                Durations.format(Duration.ofNanos(age).truncatedTo(ChronoUnit.MILLIS)),
                tags.stream().map(Text::quote).collect(joining(", ", "[", "]"))));
  }
}
