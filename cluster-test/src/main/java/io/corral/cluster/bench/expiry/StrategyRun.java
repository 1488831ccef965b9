package io.corral.cluster.bench.expiry;

import static java.util.Objects.requireNonNull;

import io.corral.Corral;
import io.corral.cluster.bench.harness.JvmAddresses;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One contender's run on one node, on an event loop of its own. Deploying it fills the cache. */
final class StrategyRun extends VerticleBase {
  private final JvmAddresses place;
  private final Strategy contender;
  private final String name;
  private final List<Workload.Arrival> arrivals;
  private final int seconds;
  private final Promise<ReadTally> result = Promise.promise();
  private @Nullable ExpiryTraffic traffic;
  private @Nullable StrategyReader reader;

  StrategyRun(JvmAddresses place, Strategy contender, int rate, int seconds) {
    this.place = place;
    this.contender = contender;
    // The rehearsal is shorter, and so leaves nothing in the measured run's cache.
    this.name = "product-" + seconds;
    this.arrivals = Workload.arrivals(place.index(), rate, seconds);
    this.seconds = seconds;
  }

  @Override
  public Future<?> start() {
    traffic = new ExpiryTraffic(vertx, arrivals, seconds);
    traffic.result().onComplete(result);
    return open(new Database(vertx, traffic::countQuery))
        .compose(
            opened -> {
              reader = opened;
              return opened.fill(Workload.share(place.index()));
            });
  }

  Future<?> begin(long epochMillis) {
    context.runOnContext(now -> requireNonNull(traffic).start(requireNonNull(reader), epochMillis));
    return Future.succeededFuture();
  }

  Future<ReadTally> result() {
    return result.future();
  }

  private Future<StrategyReader> open(Database origin) {
    return switch (contender) {
      case NO_CACHE -> Future.succeededFuture(new NoCache(origin));
      case CORRAL -> Future.succeededFuture(new Corralled(Corral.of(vertx), name, origin));
      case PLAIN_TTL ->
          Redis.createClient(
                  vertx,
                  new RedisOptions()
                      .setConnectionString(place.redis())
                      .setMaxWaitingHandlers(Workload.KEYS))
              .connect()
              .map(redis -> new PlainTtl(redis, "plain:" + name + ":", origin));
    };
  }
}
