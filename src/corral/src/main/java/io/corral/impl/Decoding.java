package io.corral.impl;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Source;
import io.corral.impl.cache.Answer;
import io.corral.impl.cache.CacheEvent;
import io.corral.impl.cache.Copy;
import io.corral.impl.cache.Parent;
import io.corral.impl.cache.Query;
import io.corral.impl.cache.ReadPath;
import io.corral.impl.cache.Stored;
import io.corral.impl.codec.Footprint;
import io.corral.impl.coherence.Loop;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.metrics.Operation;
import io.corral.impl.metrics.ReadMetrics;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.VertxInternal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a cache's answers into what a caller gets, on the caller's own context, and reports each
 * read to the metrics. A value that does not decode is a counted miss: the read asks again for a
 * newer one, and then for a load of its own.
 */
final class Decoding {
  private final String cache;
  private final ReadPath reads;
  private final ReadMetrics metrics;
  private final Loop loop;
  private final VertxInternal vertx;

  Decoding(String cache, ReadPath reads, ReadMetrics metrics, Loop loop, VertxInternal vertx) {
    this.cache = cache;
    this.reads = reads;
    this.metrics = metrics;
    this.loop = loop;
    this.vertx = vertx;
  }

  /**
   * Reads a key.
   *
   * @param present makes the result, and throws if the value does not decode
   */
  <T extends @Nullable Object> Future<T> read(
      String key, Query query, Function<Answer, T> present) {
    long now = loop.now();
    return read(key, reads.hit(key, query, now), now, query, present);
  }

  /** The same, with what {@link ReadPath#hit} gave at that time. */
  <T extends @Nullable Object> Future<T> read(
      String key, @Nullable Copy hit, long now, Query query, Function<Answer, T> present) {
    Call<T> call =
        new Call<>(query.parent() == null ? Operation.GET : Operation.NESTED, now, present);
    Future<T> result =
        hit != null
            ? call.finish(key, query, Answer.of(hit, Source.LOCAL))
            : succeededFuture(key).compose(unchecked -> call.ask(Limits.key(unchecked), query));
    return notingFailure(result, query);
  }

  /**
   * Reads keys together. The map has their order, and leaves out those that are presented as null.
   */
  <T> Future<Map<String, T>> readAll(
      Collection<String> keys, Query query, Function<Answer, @Nullable T> present) {
    return notingFailure(
        succeededFuture(keys)
            .compose(
                unchecked -> askAll(Limits.keys(unchecked, Limits.KEYS_A_READ), query, present)),
        query);
  }

  private <T> Future<Map<String, T>> askAll(
      List<String> keys, Query query, Function<Answer, @Nullable T> present) {
    Call<@Nullable T> call =
        new Call<>(
            query.parent() == null ? Operation.GET_ALL : Operation.NESTED, loop.now(), present);
    Map<String, Promise<Answer>> misses = new LinkedHashMap<>();
    List<Future<@Nullable T>> results = new ArrayList<>(keys.size());
    for (String key : keys) {
      Copy hit = reads.hit(key, query, call.begunAt);
      results.add(
          hit != null
              ? call.finish(key, query, Answer.of(hit, Source.LOCAL))
              : call.await(key, query, misses.computeIfAbsent(key, missed -> vertx.promise())));
    }
    if (!misses.isEmpty()) {
      reads.read(query, misses);
    }
    return Future.all(results)
        .map(
            all -> {
              Map<String, T> values = new LinkedHashMap<>();
              for (int i = 0; i < keys.size(); i++) {
                T value = results.get(i).result();
                if (value != null) {
                  values.put(keys.get(i), value);
                }
              }
              return values;
            });
  }

  /** Lets the local tier learn how much room the decoded values take that it shares. */
  private void weigh(Copy copy) {
    Future<?> shared = copy.decoded();
    if (shared != null && shared.result() != null && reads.weights().wantsSample()) {
      reads.weights().addSample(copy.size(), Footprint.of(shared.result()));
    }
  }

  private static <T extends @Nullable Object> Future<T> notingFailure(
      Future<T> result, Query query) {
    Parent parent = query.parent();
    return parent == null ? result : result.onFailure(failure -> parent.useFailure());
  }

  /** One caller's call, for one key or many. */
  private final class Call<T extends @Nullable Object> {
    final Operation operation;
    final long begunAt;
    final Function<Answer, T> present;

    Call(Operation operation, long begunAt, Function<Answer, T> present) {
      this.operation = operation;
      this.begunAt = begunAt;
      this.present = present;
    }

    Future<T> ask(String key, Query query) {
      Promise<Answer> answer = vertx.promise();
      reads.read(query, Map.of(key, answer));
      return await(key, query, answer);
    }

    Future<T> await(String key, Query query, Promise<Answer> answer) {
      return answer.future().compose(got -> finish(key, query, got), failure -> fail(key, failure));
    }

    Future<T> finish(String key, Query query, Answer answer) {
      boolean wasReadable = answer.copy().isReadable();
      T result;
      try {
        result = present.apply(answer);
      } catch (RuntimeException e) {
        return askAgain(key, query, answer, e);
      }
      if (!wasReadable) {
        weigh(answer.copy());
      }
      metrics.onAnswer(operation, key, answer, begunAt);
      if (answer.copy().trust() == Stored.Trust.STALE) {
        reads.counters().increment(CacheEvent.STALE_DEPENDENCY);
      }
      Parent parent = query.parent();
      if (parent != null) {
        parent.use(answer);
      }
      return succeededFuture(result);
    }

    private Future<T> askAgain(String key, Query query, Answer undecodable, RuntimeException why) {
      reads.counters().increment(CacheEvent.UNDECODABLE_VALUE);
      if (query.newerThan() == Query.OWN_LOAD) {
        String message =
            "the codec of cache " + cache + " cannot read what was loaded: " + Text.reason(why);
        return fail(key, new CorralException(ErrorCode.LOAD_FAILED, message, why));
      }
      long newerThan =
          query.newerThan() == Query.ANY ? undecodable.copy().loadedAt() : Query.OWN_LOAD;
      return ask(key, query.newerThan(newerThan));
    }

    private Future<T> fail(String key, Throwable failure) {
      if (!(failure instanceof CorralException e && e.code() == ErrorCode.BAD_REQUEST)) {
        metrics.onFailure(operation, key, begunAt, failure);
      }
      return failedFuture(failure);
    }
  }
}
