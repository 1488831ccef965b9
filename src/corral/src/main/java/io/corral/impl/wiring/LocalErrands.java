package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.bus.Errand;
import io.corral.impl.bus.Errands;
import io.corral.impl.bus.Parcel;
import io.corral.impl.config.Text;
import io.corral.impl.origin.ContextCall;
import io.corral.impl.time.Loop;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/**
 * Runs other nodes' errands on this node's caches. It knows of no other node, so nothing is
 * forwarded twice.
 *
 * @param doors where the reads run, since codecs must stay off the loop
 */
record LocalErrands(Loop loop, Context doors, Map<String, NodeCache> caches)
    implements Errands.Workplace {
  /** For Redis and the elections. */
  private static final long MARGIN = SECONDS.toNanos(10);

  @Override
  public boolean declares(String name, int version) {
    NodeCache cache = caches.get(name);
    return cache != null
        && !cache.isClosing()
        && (version == Errand.ANY_VERSION || version == cache.options().getVersion());
  }

  @Override
  public boolean loads(String name) {
    NodeCache cache = caches.get(name);
    return cache != null && cache.loaders().isAvailable();
  }

  @Override
  public Future<Parcel> run(Errand errand) {
    NodeCache cache = requireNonNull(caches.get(errand.cache()));
    return loop.within(
            patience(cache.options(), errand.keys().size()),
            ContextCall.run(doors, loop, () -> read(cache, errand)))
        .recover(
            failure ->
                failedFuture(
                    failure instanceof TimeoutException
                        ? new CorralException(
                            ErrorCode.LOAD_TIMEOUT,
                            "cache " + cache.name() + " gave " + Text.reason(failure))
                        : failure));
  }

  private static Future<Parcel> read(NodeCache cache, Errand errand) {
    UntypedCache raw = new UntypedCache(cache);
    return switch (errand.verb()) {
      case GET -> cache.getAnswer(errand.keys().get(0)).map(cache.responder()::pack);
      case GET_ALL -> raw.getAll(errand.keys()).map(Parcel::of);
      case WARM -> raw.warm(errand.keys()).map(Parcel.of(new byte[0]));
    };
  }

  /**
   * The cache's own timeouts come first, unless its context is blocked. A load may yield to others,
   * wait for memory, wait for a permit and run, each for a {@code loadTimeout}.
   */
  private static long patience(CacheOptions options, int keys) {
    double turn =
        4.0 * options.getLoadTimeout().toNanos() + options.getMinReloadInterval().toNanos();
    double turns = Math.ceil(keys / Math.max(1.0, options.getMaxConcurrentLoads() / 2.0));
    return MARGIN + (long) Math.min(turns * turn, (double) DAYS.toNanos(1));
  }
}
