package io.corral.impl.cache;

import static io.vertx.core.Future.failedFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.flight.LoadLimiter;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.util.function.LongSupplier;

/** Calls a cache's loaders, within its limits, and gives each result its stamp and lifetime. */
final class Loading {
  private final String cache;
  private final CacheOptions options;
  private final Loop loop;
  private final Coherence coherence;
  private final Counters<CacheEvent> counters;
  private final LongSupplier arrivals;
  private final LoadLimiter limiter;

  Loading(
      String cache,
      CacheOptions options,
      Loop loop,
      Coherence coherence,
      Counters<CacheEvent> counters,
      LongSupplier arrivals) {
    this.cache = cache;
    this.options = options;
    this.loop = loop;
    this.coherence = coherence;
    this.counters = counters;
    this.arrivals = arrivals;
    this.limiter =
        new LoadLimiter(loop, cache, options, () -> counters.increment(CacheEvent.LOAD_ABANDONED));
  }

  LoadLimiter limiter() {
    return limiter;
  }

  Future<Found.Own> load(Read read) {
    Call call = new Call(read);
    return limiter.run(call::begin).andThen(call::count);
  }

  private long lifetime(Origin.Loaded loaded) {
    Content content = loaded.content();
    if (loaded.noStore()) {
      return 0;
    }
    if (content != null && content.bytes().length > options.getMaxValueSize()) {
      counters.increment(CacheEvent.VALUE_TOO_LARGE);
      return 0;
    }
    if (loaded.tags().size() > Limits.TAGS_AN_ENTRY) {
      counters.increment(CacheEvent.TOO_MANY_TAGS);
      return 0;
    }
    long ttl = (content == null ? options.getNegativeTtl() : options.getTtl()).toNanos();
    if (loaded.ttl() != null) {
      long asked = loaded.ttl().toNanos();
      ttl = content == null ? Math.min(ttl, asked) : asked;
    }
    return ttl - (long) (ttl * options.getJitter() * loop.random().nextDouble());
  }

  /** One call of a loader. */
  private final class Call {
    private final Read read;
    private boolean begun;

    Call(Read read) {
      this.read = read;
    }

    Future<Found.Own> begin() {
      if (!read.origin().isAvailable()) {
        return failedFuture(new Origin.Withdrawn());
      }
      begun = true;
      // Before the loader runs, never after:
      //   1. the loader reads v1             2. a writer commits v2 and invalidates
      //   3. the loader returns
      // A stamp taken at 3 would say that v1 reflects the invalidation.
      Stamp stamp = coherence.view().stamp();
      long arrived = arrivals.getAsLong();
      long begunAt = loop.now();
      return read.origin()
          .load(read.key().key())
          .recover(failure -> failedFuture(explain(failure)))
          .map(loaded -> new Found.Own(store(loaded, stamp, begunAt), arrived, loaded.noStore()));
    }

    private Stored store(Origin.Loaded loaded, Stamp stamp, long begunAt) {
      long now = loop.now();
      long loadedAt = coherence.clock().toRedis(now);
      return new Stored(
          stamp, loadedAt, lifetime(loaded), now - begunAt, loaded.tags(), loaded.content());
    }

    private Throwable explain(Throwable failure) {
      if (failure instanceof Origin.Withdrawn || failure instanceof CorralException) {
        return failure;
      }
      Throwable cause =
          failure instanceof Origin.Failure ? requireNonNull(failure.getCause()) : failure;
      String key = Text.quote(read.key().key());
      return new CorralException(
          ErrorCode.LOAD_FAILED,
          "cache " + cache + " could not load " + key + ": " + Text.reason(cause),
          cause);
    }

    void count(AsyncResult<Found.Own> result) {
      if (result.succeeded()) {
        boolean absent = result.result().stored().content() == null;
        counters.increment(absent ? CacheEvent.LOAD_ABSENT : CacheEvent.LOAD_FOUND);
      } else if (begun) {
        boolean late =
            result.cause() instanceof CorralException e && e.code() == ErrorCode.LOAD_TIMEOUT;
        counters.increment(late ? CacheEvent.LOAD_TIMED_OUT : CacheEvent.LOAD_FAILED);
      }
    }
  }
}
