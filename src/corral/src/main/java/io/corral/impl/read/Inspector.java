package io.corral.impl.read;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.Mode;
import io.corral.impl.coherence.Invalidated;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.View;
import io.corral.impl.config.Text;
import io.corral.impl.load.QueueLookup;
import io.corral.impl.read.Inspection.NextRead;
import io.corral.impl.tier.Staleness;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.EntryFormat;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at every trace of a key on this node and in Redis, and changes nothing. On the loop. */
record Inspector(Loop loop, Tiers tiers, Rounds rounds, QueueLookup queue) {
  private static final long TIMEOUT = MILLISECONDS.toNanos(500);

  Future<Inspection> inspect(CacheKey key) {
    Future<@Nullable ByteBuffer> entry = loop.within(TIMEOUT, tiers.shared().store().get(key));
    Future<QueueLookup.Look> look = loop.within(TIMEOUT, queue.find(key.key()));
    return Future.join(entry, look).transform(both -> succeededFuture(report(key, entry, look)));
  }

  private Inspection report(
      CacheKey key, Future<@Nullable ByteBuffer> entry, Future<QueueLookup.Look> look) {
    ByteBuffer bytes = entry.result();
    Future<@Nullable Stored> read =
        entry.map(got -> got == null ? null : EntryFormat.read(got, tiers.fetches()::requireFit));
    Stored stored = read.result();
    Copy shared = stored == null ? null : tiers.copyOf(key, stored);
    Copy local = tiers.local().peek(key.key());
    Map<Long, String> names =
        namesOf(key, Stream.of(local, shared).filter(Objects::nonNull).toList());
    String trouble =
        read.failed()
            ? Text.reason(read.cause())
            : bytes != null && stored == null ? "the entry is corrupt" : null;
    Inspection.Fetching fetching = rounds.fetching(key);
    return new Inspection(
        local == null ? null : judge(local, names),
        shared == null ? null : judge(shared, names),
        trouble,
        look.succeeded() && look.result().write() != null,
        look.failed(),
        outlook(local, shared, fetching != null),
        fetching,
        lastOf(
            names.keySet().stream().mapToLong(Long::longValue).toArray(), names, record -> true));
  }

  /** Takes the steps of {@link Rounds} and {@link Flight}, in their order. */
  private NextRead outlook(@Nullable Copy local, @Nullable Copy shared, boolean inFlight) {
    if (tiers.mode() == Mode.BYPASS || (!tiers.isLeased() && tiers.local().needsLease())) {
      return NextRead.LOAD;
    }
    Staleness staleness = tiers.staleness();
    Copy known = null;
    // Without a lease, a read does not ask Redis.
    for (Copy copy : Arrays.asList(local, tiers.isLeased() ? shared : null)) {
      if (copy == null || !tiers.isValid(copy)) {
        continue;
      }
      if (tiers.isFresh(copy)) {
        return NextRead.FRESH;
      }
      boolean failing = staleness.isPausing(copy) || (copy.pause() > 0 && inFlight);
      if (failing && staleness.servesAfterError(copy)) {
        return NextRead.STALE_WHILE_FAILING;
      }
      if (staleness.servesWhileRevalidating(copy)) {
        return NextRead.STALE_WHILE_REVALIDATING;
      }
      known = copy;
    }
    return known != null && staleness.servesAfterError(known)
        ? NextRead.STALE_IF_LOAD_FAILS
        : NextRead.LOAD;
  }

  private Inspection.Held judge(Copy copy, Map<Long, String> names) {
    long now = loop.now();
    BiFunction<Inspection.Condition, @Nullable String, Inspection.Held> held =
        (state, why) ->
            new Inspection.Held(copy.stored(), copy.age(now), copy.expiresAt() - now, state, why);
    if (!tiers.isValid(copy)) {
      return held.apply(Inspection.Condition.INVALID, whyInvalid(copy, names));
    }
    if (tiers.mode() == Mode.BYPASS) {
      return held.apply(Inspection.Condition.UNUSABLE, "the cache is in mode bypass");
    }
    if (!tiers.isLeased() && tiers.local().needsLease()) {
      return held.apply(Inspection.Condition.UNUSABLE, "the node has no lease");
    }
    if (tiers.isFresh(copy)) {
      return held.apply(Inspection.Condition.FRESH, null);
    }
    String why = whyStale(copy);
    return tiers.staleness().servesAfterError(copy)
        ? held.apply(
            Inspection.Condition.STALE,
            why + (copy.pause() > 0 ? ", and its last load failed" : ""))
        : held.apply(Inspection.Condition.EXPIRED, why);
  }

  private static String whyStale(Copy copy) {
    if (copy.trust() == Stored.Trust.STALE) {
      return "it was made from a stale value";
    }
    return copy.staleSince() < copy.expiresAt()
        ? "it was softly invalidated"
        : "its ttl has passed";
  }

  private String whyInvalid(Copy copy, Map<Long, String> names) {
    if (!copy.isOf(tiers.view()) || copy.stamp() == View.NOWHERE) {
      return "it is from an earlier epoch of the log";
    }
    if (copy.isValid(tiers.view())) {
      return "it is from before a bypass";
    }
    Inspection.Cause cause =
        lastOf(copy.scopes(), names, record -> !record.soft() && record.pos() > copy.stamp());
    return cause == null
        ? "it is older than the log's horizon"
        : cause.of() + " was invalidated after its load began";
  }

  private Inspection.@Nullable Cause lastOf(
      long[] scopes, Map<Long, String> names, Predicate<Invalidated> counts) {
    return tiers.view().lastRecords(scopes).stream()
        .filter(counts)
        .max(Comparator.comparingLong(Invalidated::pos))
        .map(
            last ->
                new Inspection.Cause(
                    requireNonNull(names.get(last.scope())), last.soft(), loop.now() - last.time()))
        .orElse(null);
  }

  /** Words for each scope that is known to cover the key. */
  private static Map<Long, String> namesOf(CacheKey key, List<Copy> copies) {
    Map<Long, String> names = new HashMap<>();
    for (Copy copy : copies) {
      Arrays.stream(copy.scopes())
          .forEach(scope -> names.putIfAbsent(scope, "a value that it was made from"));
      for (String tag : copy.stored().tags()) {
        names.put(Scopes.ofTag(tag), "the tag " + Text.quote(tag));
        String table = Scopes.tableOf(tag);
        if (table != null) {
          names.put(Scopes.ofRows(table), "all rows of " + Text.quote(table));
        }
      }
    }
    names.replace(Scopes.ANY_RECORD, "something (what it was made from is unknown)");
    names.replace(Scopes.UNKNOWN_TAGS, "some tag (its own are unknown)");
    names.replace(Scopes.UNKNOWN_ROWS, "some row (its own are unknown)");
    names.put(Scopes.ofKey(key.cache(), key.key()), "the key");
    names.put(Scopes.ofCache(key.cache()), "the cache");
    names.put(Scopes.ALL, "everything");
    return names;
  }
}
