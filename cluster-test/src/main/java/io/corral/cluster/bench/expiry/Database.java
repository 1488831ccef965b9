package io.corral.cluster.bench.expiry;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.concurrent.ThreadLocalRandom;

/** The origin: a timer, which no load slows, so that a stampede costs its causer nothing more. */
record Database(Vertx vertx, Runnable onQuery) {

  Future<Product> query(String key) {
    onQuery.run();
    long micros =
        ThreadLocalRandom.current()
            .nextLong(1000L * Workload.FASTEST_QUERY_MILLIS, 1000L * Workload.SLOWEST_QUERY_MILLIS);
    return vertx.timer(micros, MICROSECONDS).map(new Product(key, 1));
  }
}
