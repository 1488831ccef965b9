package io.corral.impl.read;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Mode;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.event.Caller;
import io.corral.impl.event.Operation;
import io.corral.impl.event.Purpose;
import io.corral.impl.load.Origin;
import io.corral.impl.memory.Account;
import io.corral.impl.request.Requests;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Weights;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Fills a cache behind its live reads: it uses at most half of the permits, and starts nothing
 * while a load is waiting for one.
 */
final class Warming {
  private static final int KEYS_A_BATCH = 100;
  private static final long POLL = MILLISECONDS.toNanos(10);

  private final String name;
  private final int mostRunning;
  private final int keysABatch;
  private final long longestYield;
  private final Loop loop;
  private final Tiers tiers;
  private final Rounds rounds;
  private final Account account;
  private final Deque<Job> jobs = new ArrayDeque<>();
  private int running;

  Warming(Reading reading, Rounds rounds) {
    CacheOptions options = reading.options();
    this.name = reading.cache();
    long mostReads = Math.max(1, 2 * reading.tiers().budget().forASlice() / Admitted.costOf(""));
    this.mostRunning = (int) Math.min(mostReads, Math.max(1, options.getMaxConcurrentLoads() / 2));
    this.keysABatch = (int) Math.min(KEYS_A_BATCH, mostReads / mostRunning);
    this.longestYield = options.getLoadTimeout().toNanos();
    this.loop = reading.loop();
    this.tiers = reading.tiers();
    this.rounds = rounds;
    this.account = tiers.budget().account(Use.READS, name);
  }

  /**
   * Any thread may call this one. The job is charged for its keys, and for its reads at any one
   * time.
   */
  Future<Void> submit(Origin origin, Collection<String> keys, Callers callers) {
    Requests.count(keys, Limits.KEYS_A_WARMING);
    long atOnce =
        Math.min(keys.size(), (long) mostRunning * (origin.takesBatches() ? keysABatch : 1));
    long text = keys.stream().map(Requests::key).mapToLong(Weights::ofText).sum();
    return account.admit(
        text + (atOnce + 1) * Admitted.costOf(""),
        charge -> {
          List<String> valid = Requests.keys(keys, Limits.KEYS_A_WARMING);
          Promise<Void> warmed = callers.promise();
          if (!loop.submit(rounds, () -> add(origin, valid, warmed))) {
            warmed.fail(Rounds.closedFailure());
          }
          return warmed.future();
        });
  }

  private void add(Origin origin, List<String> keys, Promise<Void> caller) {
    if (keys.isEmpty()) {
      caller.complete();
    } else {
      jobs.add(new Job(origin, keys, caller));
      for (int idle = Math.min(mostRunning - running, keys.size()); idle > 0; idle--) {
        running++;
        next(loop.now());
      }
    }
  }

  /** One of the running lanes takes its next keys. Live reads can hold it up, but not for ever. */
  private void next(long idleSince) {
    Job job = jobs.peek();
    if (job == null) {
      running--;
    } else if (rounds.limiter().waiting() > 0 && loop.now() - idleSince < longestYield) {
      loop.realTime().schedule(POLL, () -> next(idleSince));
    } else {
      job.step().onComplete(ended -> loop.execute(() -> next(loop.now())));
    }
  }

  private final class Job {
    final Query query;
    final List<String> keys;
    final Promise<Void> caller;
    int started;
    int ended;
    int failed;
    @Nullable Throwable firstFailure;

    Job(Origin origin, List<String> keys, Promise<Void> caller) {
      this.query = Query.of(origin);
      this.keys = keys;
      this.caller = caller;
    }

    Future<?> step() {
      int count =
          Math.min(
              keys.size() - started,
              query.origin().takesBatches()
                  ? Math.min(keysABatch, tiers.loads().valuesANextSlice(keys.size(), 0))
                  : 1);
      Map<String, Admitted> reads = new LinkedHashMap<>();
      keys.subList(started, started + count)
          .forEach(key -> reads.put(key, Admitted.inBackground(account.open())));
      started += count;
      if (started == keys.size()) {
        jobs.remove();
      }
      if (tiers.mode() == Mode.BYPASS) {
        CorralException off =
            new CorralException(
                ErrorCode.BAD_REQUEST, "cache " + name + " is in mode bypass, and stores nothing");
        reads.values().forEach(read -> read.answer().fail(off));
      } else {
        rounds.begin(query, new Caller(Operation.GET_ALL, Purpose.WARM, loop.now()), reads);
      }
      return Future.join(
          reads.values().stream()
              .map(read -> read.answer().future().andThen(this::count))
              .toList());
    }

    private void count(AsyncResult<Answer> read) {
      if (read.failed() && failed++ == 0) {
        firstFailure = read.cause();
      }
      if (++ended < keys.size()) {
        return;
      }
      if (firstFailure == null) {
        caller.complete();
      } else {
        ErrorCode code =
            firstFailure instanceof CorralException e ? e.code() : ErrorCode.LOAD_FAILED;
        String message =
            failed
                + " of "
                + keys.size()
                + " keys were not warmed; the first: "
                + Text.reason(firstFailure);
        caller.fail(
            new CorralException(
                code,
                message,
                firstFailure,
                firstFailure instanceof CorralException e ? e.loaderFailure() : null));
      }
    }
  }
}
