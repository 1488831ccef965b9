package io.corral.impl.wiring;

import io.corral.Invalidation;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import io.corral.impl.metrics.InvalidationMetrics;
import io.corral.impl.metrics.NodeMetrics;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the invalidations from every door to the loop, and tells of them. Any thread may call it.
 */
final class Invalidations {
  /** Listeners are not told of more keys or tags than this holds. */
  private static final long MOST_ANNOUNCED = 256 * Sizes.KB;

  /** A call, with its futures and its timer. */
  private static final long BARRIER_BYTES = Sizes.KB;

  private final NodeLoop loop;
  private final Engine engine;
  private final Map<String, NodeCache> caches;
  private final NodeMetrics metrics;
  private final Reports reports;
  private final Account shared;

  Invalidations(
      NodeLoop loop,
      Engine engine,
      Map<String, NodeCache> caches,
      NodeMetrics metrics,
      Reports reports) {
    this.loop = loop;
    this.engine = engine;
    this.caches = caches;
    this.metrics = metrics;
    this.reports = reports;
    this.shared = engine.budget().urgentAccount(Use.INVALIDATIONS, null);
  }

  Future<Void> run(Invalidation invalidation, long unknown) {
    return run(invalidation, unknown, 0);
  }

  /**
   * One that concerns a single cache pays from that cache's account. Each account's invalidations
   * wait for the loop in a line of their own. Bind the result.
   *
   * @param unknown as for {@link Scopes#of}
   * @param held what the caller holds until it has ended
   */
  Future<Void> run(Invalidation invalidation, long unknown, long held) {
    Map<String, List<String>> keys = invalidation.getKeys();
    Set<String> named = new HashSet<>(invalidation.getCaches());
    named.addAll(keys.keySet());
    boolean tags = !invalidation.getTags().isEmpty();
    NodeCache only = named.size() == 1 && !tags ? caches.get(named.iterator().next()) : null;
    Account account = only == null ? shared : only.invalidations();
    return engine
        .core()
        .invalidator()
        .invalidate(
            invalidation,
            keys,
            unknown,
            account,
            held,
            this::versionOf,
            task -> {
              TraceSpan span = spanOf(only, keys);
              Supplier<Future<Void>> announced = announcing(task, invalidation, keys, account);
              return submit(named, tags, account, announced)
                  .andThen(ended -> span.end(ended.cause()));
            });
  }

  /** Bind the result. */
  Future<Void> barrier() {
    return shared.admit(
        BARRIER_BYTES, charge -> loop.call(shared, engine.core().barriers()::await));
  }

  private TraceSpan spanOf(@Nullable NodeCache only, Map<String, List<String>> keys) {
    return only == null
        ? engine.tracing().begin("invalidate", null, List.of(), /* showsKeys= */ false)
        : only.listener().onCall("invalidate", keys.getOrDefault(only.name(), List.of()));
  }

  private Future<Void> submit(
      Set<String> named, boolean tags, Account line, Supplier<Future<Void>> task) {
    InvalidationMetrics meters = metrics.invalidationsOf(named, tags);
    long begunAt = loop.now();
    return loop.call(
        line,
        () -> {
          named.forEach(engine.directory()::check);
          return task.get()
              .andThen(reports::onInvalidated)
              .andThen(ended -> meters.onEnded(ended.succeeded(), loop.now() - begunAt));
        });
  }

  /**
   * The caller may change its invalidation meanwhile, so the names are a copy, and are paid for.
   */
  private Supplier<Future<Void>> announcing(
      Supplier<Future<Void>> task,
      Invalidation given,
      Map<String, List<String>> keys,
      Account account) {
    List<String> tags = given.getTags();
    long ofKeys = weigh(keys.values().stream().flatMap(List::stream));
    long ofRest =
        weigh(Stream.of(tags, given.getCaches(), keys.keySet()).flatMap(all -> all.stream()));
    boolean withKeys = ofKeys + ofRest <= MOST_ANNOUNCED;
    Charge charge =
        ofRest <= MOST_ANNOUNCED ? account.tryCharge(ofRest + (withKeys ? ofKeys : 0)) : null;
    if (charge == null) {
      return () -> task.get().andThen(ended -> engine.announcements().announce(() -> ""));
    }
    Invalidation names = given.isSoft() ? new Invalidation().soft() : new Invalidation();
    keys.forEach(
        (cache, ofCache) -> {
          if (withKeys) {
            names.keys(cache, ofCache);
          } else {
            names.cache(cache);
          }
        });
    tags.forEach(names::tag);
    given.getCaches().forEach(names::cache);
    return () ->
        charge
            .during(held -> task.get())
            .andThen(ended -> engine.announcements().announce(() -> names.toJson().encode()));
  }

  private static long weigh(Stream<String> texts) {
    return texts.mapToLong(Weights::ofText).sum();
  }

  private int versionOf(String name) {
    NodeCache cache = caches.get(name);
    return cache == null ? 1 : cache.options().getVersion();
  }
}
