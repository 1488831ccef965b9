package io.corral.impl.read;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.Consistency;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Source;
import io.corral.impl.codec.Decoder;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CacheListener;
import io.corral.impl.event.Caller;
import io.corral.impl.event.Operation;
import io.corral.impl.event.Purpose;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import io.corral.impl.request.Requests;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Copy;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes a read of one cache from the local tier to its answer. Any thread may call it.
 *
 * <p>A hit is answered on the caller's thread. A miss is charged to the memory budget there, or
 * refused. It goes to the loop, where {@link Rounds} has it join the key's {@link Flight}. Its
 * answer is decoded on the caller's thread again. A value that does not decode is a counted miss:
 * the read asks for a newer one, and then for a load of its own.
 */
public final class Reader {
  private final Reading reading;
  private final String cache;
  private final boolean strict;
  private final long softTimeout;
  private final Loop loop;
  private final Tiers tiers;
  private final CacheListener listener;
  private final Callers callers;

  /** Pays for what reads of many keys have gathered so far. */
  private final Account gathered;

  private final Admission admission;
  private final Rounds rounds;
  private final Warming warming;
  private final Inspector inspector;

  public Reader(Reading reading, Callers callers) {
    this.reading = reading;
    this.cache = reading.cache();
    this.strict = reading.options().getConsistency() == Consistency.STRICT;
    this.softTimeout = reading.options().getSoftTimeout().toNanos();
    this.loop = reading.loop();
    this.tiers = reading.tiers();
    this.listener = reading.listener();
    this.callers = callers;
    this.gathered = tiers.budget().account(Use.READS, cache);
    this.rounds = new Rounds(reading);
    this.admission = rounds.admission();
    this.warming = new Warming(reading, rounds);
    this.inspector = new Inspector(loop, tiers, rounds, reading.queue());
  }

  /** Reads a value. The hit of a shared one takes no lock, and allocates nothing. */
  public <V> Future<@Nullable V> get(String key, Query query, Decoder<V> decoder) {
    long now = loop.now();
    Copy hit = hit(key, query, now);
    Future<@Nullable V> shared =
        hit == null || query.isNested() ? null : sharedValue(key, hit, decoder, now);
    return shared != null ? shared : callers.bind(ownValue(key, hit, now, query, decoder));
  }

  private <V> @Nullable Future<@Nullable V> sharedValue(
      String key, Copy hit, Decoder<V> decoder, long now) {
    Future<@Nullable V> shared = decoder.sharedValueOf(hit);
    if (shared != null) {
      listener.onLocalGet(key, hit, now);
    }
    return shared;
  }

  private <V> Future<@Nullable V> ownValue(
      String key, @Nullable Copy hit, long now, Query query, Decoder<V> decoder) {
    V copied = hit == null || query.isNested() ? null : decoder.copiedValueOf(hit);
    if (hit == null || copied == null) {
      return read(key, hit, now, query, answer -> decoder.valueOf(answer.copy()));
    }
    listener.onLocalGet(key, hit, now);
    return succeededFuture(copied);
  }

  private <T extends @Nullable Object> Future<T> read(
      String key, @Nullable Copy hit, long now, Query query, Function<Answer, T> present) {
    Call<T> call = new Call<>(query, callerOf(Operation.GET, query, now), present);
    Future<T> result =
        hit != null ? call.finish(key, Answer.of(hit, Source.LOCAL)) : call.askIfValid(key);
    return notingFailure(result, query);
  }

  /**
   * What {@link #get} would return if that is a shared local value, or else null. It starts no
   * refresh.
   */
  public <V> @Nullable Future<@Nullable V> getShared(String key, Decoder<V> decoder) {
    long now = loop.now();
    Copy copy = tiers.find(key, now);
    return copy != null && copy.isUnexpired(now) ? sharedValue(key, copy, decoder, now) : null;
  }

  /**
   * The completed read of a local copy that this decoder has accepted before, or else null. It
   * starts no refresh.
   */
  public <V> @Nullable Future<@Nullable V> getDecoded(String key, Query query, Decoder<V> decoder) {
    long now = loop.now();
    Copy copy = unexpired(key, query, now);
    if (copy == null || !copy.isReadableAs(decoder.type())) {
      return null;
    }
    Future<@Nullable V> shared = decoder.sharedValueOf(copy);
    Future<@Nullable V> value = shared != null ? shared : succeededFuture(decoder.valueOf(copy));
    if (query.isNested()) {
      new Call<>(query, callerOf(Operation.GET, query, now), answer -> value)
          .onPresented(key, Answer.of(copy, Source.LOCAL));
    } else {
      listener.onLocalGet(key, copy, now);
    }
    return value;
  }

  /**
   * Reads a key, for a caller that needs more of the answer than its value.
   *
   * @param present makes the result, and throws if the value does not decode
   */
  public <T extends @Nullable Object> Future<T> read(
      String key, Query query, Function<Answer, T> present) {
    long now = loop.now();
    return read(key, hit(key, query, now), now, query, present);
  }

  /** Reads a key if a tier holds it fresh, and in a form that can be presented. Otherwise null. */
  public <T extends @Nullable Object> Future<@Nullable T> readIfPresent(
      String key, Query query, Function<Answer, T> present) {
    long now = loop.now();
    Call<T> call = new Call<>(query, callerOf(Operation.GET, query, now), present);
    Copy copy = unexpired(key, query, now);
    Future<@Nullable T> result =
        copy != null
            ? succeededFuture(call.presentIfAble(key, Answer.of(copy, Source.LOCAL)))
            : succeededFuture(key).map(Requests::key).compose(call::lookFor);
    return notingFailure(result, query);
  }

  /**
   * Reads keys together. The map has their order, and leaves out those that are presented as null.
   *
   * @param mostBytes the limit for the encoded values together
   */
  public <T> Future<Map<String, T>> readAll(
      Collection<String> keys, Query query, long mostBytes, Function<Answer, @Nullable T> present) {
    Future<Map<String, T>> result =
        succeededFuture(keys)
            .map(given -> Requests.keys(given, Limits.KEYS_A_READ))
            .map(
                valid ->
                    new ManyKeys.Asked<>(valid, query.origin().takesBatches(), mostBytes, present))
            .compose(
                asked ->
                    new ManyKeys<>(
                            reading,
                            gathered,
                            asked,
                            (some, take, mayWait) -> readEach(some, query, take, mayWait))
                        .read());
    return notingFailure(result, query);
  }

  /**
   * One slice of that, with a result for each of some valid keys. Those that need a batch loader
   * share one call. The misses are admitted all together or not at all.
   */
  public <T extends @Nullable Object> Map<String, Future<T>> readEach(
      List<String> keys, Query query, Function<Answer, T> present, BooleanSupplier mayWait) {
    Call<T> call = new Call<>(query, callerOf(Operation.GET_ALL, query, loop.now()), present);
    Map<String, Future<T>> results = new LinkedHashMap<>();
    List<String> missed = new ArrayList<>();
    for (String key : keys) {
      Copy hit = hit(key, query, call.caller.begunAt());
      if (hit == null) {
        missed.add(key);
        // It keeps the key's place.
        results.put(key, succeededFuture());
      } else {
        results.put(key, call.finish(key, Answer.of(hit, Source.LOCAL)));
      }
    }
    if (!missed.isEmpty()) {
      results.putAll(call.askAll(missed, mayWait));
    }
    results.replaceAll((key, result) -> notingFailure(result, query));
    return results;
  }

  /** Loads keys behind the live reads. */
  public Future<Void> warm(Collection<String> keys, Origin origin) {
    return succeededFuture(keys).compose(given -> warming.submit(origin, given, callers));
  }

  /** Makes what loads keys for an audit, within this cache's permits. */
  public Reloader newReloader() {
    return new Reloader(reading, rounds.limiter());
  }

  /** Looks at a key, and loads nothing. On the loop. */
  public Future<Inspection> inspect(String key) {
    return inspector.inspect(tiers.keyOf(key));
  }

  /** What the cache holds and does at this moment. Off the loop, the counts may be a little old. */
  public CacheState state() {
    return rounds.state();
  }

  /** Whether no caller is waiting. On the loop. */
  public boolean isIdle() {
    return rounds.isIdle();
  }

  /** Fails the reads that are waiting, and all later ones. On the loop. */
  public void close() {
    rounds.close();
  }

  /** The local copy, if it may answer a read that starts now. */
  private @Nullable Copy hit(String key, Query query, long now) {
    Copy copy = find(key, query, now);
    if (copy == null || copy.isCalm(now)) {
      return copy;
    }
    // A loader that ends with its call cannot refresh in the background.
    boolean usable =
        query.origin().isPerCall() ? copy.isUnexpired(now) : !copy.needsAttention(now, loop);
    return usable ? copy : null;
  }

  /** The same, for a read that is to start no refresh. */
  private @Nullable Copy unexpired(String key, Query query, long now) {
    Copy copy = find(key, query, now);
    return copy != null && copy.isUnexpired(now) ? copy : null;
  }

  /** A nested read gets no copy that may have done without the lease. */
  private @Nullable Copy find(String key, Query query, long now) {
    return strict || !query.isNested() ? tiers.find(key, now) : null;
  }

  /** One caller's call, for one key or many. */
  private final class Call<T extends @Nullable Object> {
    final Query query;
    final Caller caller;
    final Function<Answer, T> present;

    Call(Query query, Caller caller, Function<Answer, T> present) {
      this.query = query;
      this.caller = caller;
      this.present = present;
    }

    Future<T> askIfValid(String key) {
      try {
        return ask(Requests.key(key));
      } catch (RuntimeException refused) {
        return failedFuture(refused);
      }
    }

    Future<T> ask(String key) {
      long cost = query.costOf(key);
      Charge charge = admission.admit(key, query, cost, caller.begunAt());
      if (charge == null) {
        return refuse(key, admission.refuse(key, query, cost, caller.begunAt()));
      }
      Admitted read = new Admitted(Promise.promise(), charge);
      Future<Answer> answer = onCallersThread(read);
      // A hit that must pass the loop, as to start a refresh, is a hit still, and makes no span.
      Copy held = tiers.find(key, caller.begunAt());
      TraceSpan span =
          held != null && held.isUnexpired(caller.begunAt())
              ? TraceSpan.NONE
              : listener.onCall("get", List.of(key));
      rounds.submit(query, caller.waiting(softTimeout, span), Map.of(key, read));
      if (span != TraceSpan.NONE) {
        answer.onSuccess(span::onAnswer).onComplete(got -> span.end(got.cause()));
      }
      return await(key, read, answer);
    }

    Future<@Nullable T> lookFor(String key) {
      return reading
          .waiting()
          .admit(
              query.costOf(key),
              charge -> {
                TraceSpan span = listener.onCall("getIfPresent", List.of(key));
                Promise<@Nullable Answer> found = callers.promise();
                if (!loop.submit(
                    rounds, () -> new Presence(tiers).find(key, charge::keep).onComplete(found))) {
                  found.fail(Rounds.closedFailure());
                }
                return this.<@Nullable Answer, @Nullable T>then(
                    found.future().andThen(got -> span.end(got.cause())),
                    got ->
                        got.failed()
                            ? failedFuture(got.cause())
                            : succeededFuture(presentIfAble(key, got.result())));
              });
    }

    Map<String, Future<T>> askAll(List<String> keys, BooleanSupplier mayWait) {
      long cost = keys.stream().mapToLong(query::costOf).sum();
      Charge charge =
          mayWait.getAsBoolean()
              ? admission.admitSlice(keys.get(0), query, cost, caller.begunAt())
              : null;
      Map<String, Future<T>> results = new HashMap<>();
      if (charge == null) {
        CorralException refusal = admission.refuseSlice(keys.get(0), query, cost, caller.begunAt());
        keys.forEach(key -> results.put(key, refuse(key, refusal)));
        return results;
      }
      Map<String, Admitted> reads = new LinkedHashMap<>();
      for (String key : keys) {
        Admitted read = new Admitted(Promise.promise(), charge.split(query.costOf(key)));
        reads.put(key, read);
        results.put(key, await(key, read, onCallersThread(read)));
      }
      TraceSpan span = listener.onCall("getAll", keys);
      if (span != TraceSpan.NONE) {
        Future.join(List.copyOf(results.values())).onComplete(all -> span.end(all.cause()));
      }
      rounds.submit(query, caller.waiting(softTimeout, span), reads);
      return results;
    }

    /** A hit that has only drawn a refresh is a hit still. */
    Future<T> refuse(String key, CorralException refusal) {
      Copy copy = query.newerThan() == Query.ANY ? unexpired(key, query, caller.begunAt()) : null;
      return copy != null ? finish(key, Answer.of(copy, Source.LOCAL)) : fail(key, refusal);
    }

    Future<Answer> onCallersThread(Admitted read) {
      Promise<Answer> crossing = callers.promise();
      read.answer().future().onComplete(crossing);
      return crossing.future();
    }

    Future<T> await(String key, Admitted read, Future<Answer> answer) {
      return then(
          answer,
          got -> {
            read.charge().release();
            return got.succeeded() ? finish(key, got.result()) : fail(key, got.cause());
          });
    }

    /** A loader that ends before the next step has run has gone on without this read. */
    <A extends @Nullable Object, R extends @Nullable Object> Future<R> then(
        Future<A> wait, Function<AsyncResult<A>, Future<R>> next) {
      Parent parent = query.parent();
      if (parent == null) {
        return wait.transform(next);
      }
      parent.onWaiting();
      return wait.transform(next).andThen(used -> parent.onWaited());
    }

    Future<T> finish(String key, Answer answer) {
      T result;
      try {
        result = present.apply(answer);
      } catch (RuntimeException e) {
        return askAgain(key, answer.copy(), e);
      }
      onPresented(key, answer);
      return succeededFuture(result);
    }

    @Nullable T presentIfAble(String key, @Nullable Answer answer) {
      try {
        if (answer != null) {
          T result = present.apply(answer);
          onPresented(key, answer);
          return result;
        }
      } catch (RuntimeException otherFormat) {
        listener.on(CacheEvent.UNDECODABLE_VALUE);
      }
      Parent parent = query.parent();
      if (parent != null) {
        parent.useAbsence(tiers.keyOf(key));
      }
      return null;
    }

    void onPresented(String key, Answer answer) {
      listener.onAnswer(caller, key, answer);
      Parent parent = query.parent();
      if (parent != null) {
        parent.use(answer);
      }
    }

    Future<T> askAgain(String key, Copy undecodable, RuntimeException why) {
      listener.on(CacheEvent.UNDECODABLE_VALUE);
      if (query.newerThan() == Query.OWN_LOAD) {
        String message =
            "the codec of cache " + cache + " cannot read what was loaded: " + Text.reason(why);
        return fail(key, new CorralException(ErrorCode.LOAD_FAILED, message, why));
      }
      long newerThan = query.newerThan() == Query.ANY ? undecodable.loadedAt() : Query.OWN_LOAD;
      return new Call<>(query.newerThan(newerThan), caller, present).ask(key);
    }

    Future<T> fail(String key, Throwable failure) {
      listener.onFailure(caller, key, failure);
      return failedFuture(failure);
    }
  }

  private Caller callerOf(Operation operation, Query query, long now) {
    Parent parent = query.parent();
    return parent == null
        ? new Caller(operation, Purpose.ANSWER, now)
        : new Caller(Operation.NESTED, parent.root(), now);
  }

  private static <T extends @Nullable Object> Future<T> notingFailure(
      Future<T> result, Query query) {
    Parent parent = query.parent();
    return parent == null ? result : result.onFailure(failure -> parent.useFailure());
  }
}
