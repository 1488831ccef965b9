package io.corral.impl.core;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.Invalidation;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import io.corral.impl.tier.TimelyStore;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Takes a caller's invalidation to the log, within the memory budget. */
public final class Invalidator {
  /** A call, with its futures and its timer. */
  private static final int CALL_BYTES = 1600;

  /** A record, on its way to Redis and to the other nodes. */
  private static final int RECORD_BYTES = 48;

  /** A key in a command, which on a Redis Cluster may be one of its own. */
  private static final int UNLINK_BYTES = 200;

  private static final long BYTES_A_SLICE = 256 * Sizes.KB;

  /**
   * The old values are served until the records are logged, which must not wait longer than this.
   */
  private static final long LONGEST_UNLINKING = SECONDS.toNanos(2);

  private final Loop loop;
  private final Coherence coherence;
  private final TimelyStore store;
  private final Account keys;

  Invalidator(Loop loop, Coherence coherence, TimelyStore store, Budget budget) {
    this.loop = loop;
    this.coherence = coherence;
    this.store = store;
    this.keys = budget.account(Use.INVALIDATIONS, null);
  }

  /**
   * Works it out on the calling thread, since it may be large.
   *
   * @param named its keys, of which each {@code getKeys} makes a copy
   * @param unknown as for {@link Scopes#of}
   * @param held what the caller holds until it has ended
   * @param versions gives each cache's version
   * @param onLoop runs a task there, and brings its result back
   */
  public Future<Void> invalidate(
      Invalidation invalidation,
      Map<String, List<String>> named,
      long unknown,
      Account account,
      long held,
      ToIntFunction<String> versions,
      Function<Supplier<Future<Void>>, Future<Void>> onLoop) {
    return account.admit(
        held + CALL_BYTES + (long) RECORD_BYTES * invalidation.size(),
        charge -> {
          long[] scopes = Scopes.of(invalidation, named, unknown);
          Charge ofKeys = keys.open();
          charge.keep(ofKeys);
          ofKeys.release();
          // Unlinking only frees Redis's memory sooner, so it is left out if there is no room.
          boolean unlinks = !invalidation.isSoft() && ofKeys.tryResize(costOfUnlinking(named));
          List<CacheKey> entries = entriesOf(unlinks ? named : Map.of(), versions);
          return onLoop.apply(
              () ->
                  unlink(entries, 0, ofKeys, loop.now() + LONGEST_UNLINKING)
                      .compose(
                          freed -> {
                            entries.clear();
                            charge.keep(null);
                            return coherence.invalidate(scopes, null, charge.retain()::release);
                          }));
        });
  }

  private static List<CacheKey> entriesOf(
      Map<String, List<String>> named, ToIntFunction<String> versions) {
    List<CacheKey> entries = new ArrayList<>();
    named.forEach(
        (cache, ofCache) -> {
          int version = versions.applyAsInt(cache);
          ofCache.forEach(key -> entries.add(new CacheKey(cache, version, key)));
        });
    return entries;
  }

  /** The keys, and the commands of one slice. */
  private static long costOfUnlinking(Map<String, List<String>> named) {
    long text =
        named.values().stream()
            .flatMap(List::stream)
            .mapToLong(key -> Weights.ofText("") + Weights.ofText(key))
            .sum();
    return text + 3 * Math.min(text, BYTES_A_SLICE);
  }

  /**
   * A slice at a time. The last one goes out with the records, as all of a small invalidation does.
   */
  private Future<Void> unlink(List<CacheKey> entries, int from, Charge charge, long deadline) {
    int to = from;
    for (long bytes = 0; to < entries.size() && bytes < BYTES_A_SLICE; to++) {
      bytes += UNLINK_BYTES + entries.get(to).key().length();
    }
    int next = to;
    Future<Void> sent = store.unlink(List.copyOf(entries.subList(from, to)));
    // On a Redis Cluster, a slow shard may take long after the log has confirmed the records.
    if (charge.tryRetain()) {
      sent.onComplete(ended -> charge.release());
    }
    return next == entries.size()
        ? succeededFuture()
        : loop.within(deadline - loop.now(), sent)
            .transform(
                ended ->
                    ended.succeeded()
                        ? unlink(entries, next, charge, deadline)
                        : succeededFuture());
  }
}
