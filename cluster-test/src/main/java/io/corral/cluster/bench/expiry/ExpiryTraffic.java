package io.corral.cluster.bench.expiry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.cluster.bench.expiry.Workload.Arrival;
import io.corral.cluster.http.Product;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sends one contender its reads on one node, all on one context. A read starts when it is due,
 * whatever is still unanswered, and is timed from then, so that a stall counts in full.
 */
final class ExpiryTraffic {
  private final Vertx vertx;
  private final List<Arrival> arrivals;
  private final List<ReadTally.Period> seconds;
  private final Promise<ReadTally> done = Promise.promise();
  private long start = Long.MAX_VALUE;
  private int fillQueries;
  private int sent;
  private int answered;
  private int stale;
  private int failed;

  ExpiryTraffic(Vertx vertx, List<Arrival> arrivals, int seconds) {
    this.vertx = vertx;
    this.arrivals = arrivals;
    this.seconds =
        Stream.generate(() -> new ReadTally.Period(new ArrayList<>(), new ArrayList<>()))
            .limit(seconds)
            .toList();
  }

  /** The nodes agree on the start through the machine's clock. */
  void start(StrategyReader reader, long epochMillis) {
    start = System.nanoTime() + MILLISECONDS.toNanos(epochMillis - System.currentTimeMillis());
    sendDue(reader);
  }

  void countQuery() {
    long now = System.nanoTime();
    if (now < start) {
      fillQueries++;
    } else {
      secondAt(now - start).queryMillis().add((int) NANOSECONDS.toMillis(now - start));
    }
  }

  Future<ReadTally> result() {
    return done.future();
  }

  private void sendDue(StrategyReader reader) {
    while (sent < arrivals.size()) {
      Arrival next = arrivals.get(sent);
      long wait = start + next.nanos() - System.nanoTime();
      if (wait > 0) {
        vertx.timer(wait, NANOSECONDS).onSuccess(due -> sendDue(reader));
        return;
      }
      sent++;
      reader.read(next.key()).onComplete(answer -> note(next, answer));
    }
  }

  /** The last reads may reach the origin just after the end. */
  private ReadTally.Period secondAt(long nanos) {
    return seconds.get((int) Math.min(seconds.size() - 1, NANOSECONDS.toSeconds(nanos)));
  }

  private void note(Arrival read, AsyncResult<StrategyReader.Answer> answer) {
    long latency = System.nanoTime() - start - read.nanos();
    secondAt(read.nanos()).micros().add((int) NANOSECONDS.toMicros(latency));
    if (answer.failed() || !new Product(read.key(), 1).equals(answer.result().product())) {
      failed++;
      System.err.println("The read of " + read.key() + " gave " + answer);
    } else if (answer.result().stale()) {
      stale++;
    }
    if (++answered == arrivals.size()) {
      done.complete(new ReadTally(fillQueries, stale, failed, seconds));
    }
  }
}
