package io.corral.impl;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.Codec;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Source;
import io.corral.impl.cache.Answer;
import io.corral.impl.cache.CacheEvent;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Copy;
import io.corral.impl.cache.Parent;
import io.corral.impl.cache.Query;
import io.corral.impl.cache.ReadPath;
import io.corral.impl.codec.Codecs;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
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
 * Turns a cache's answers into what a caller gets, on the caller's own context. A value that does
 * not decode is a counted miss: the read asks again for a newer one, and then for a load of its
 * own.
 */
final class Decoding {
  private final String cache;
  private final ReadPath reads;
  private final VertxInternal vertx;

  Decoding(String cache, ReadPath reads, VertxInternal vertx) {
    this.cache = cache;
    this.reads = reads;
    this.vertx = vertx;
  }

  /**
   * Reads a key.
   *
   * @param hit what {@link ReadPath#hit} gave
   * @param present makes the result, and throws if the value does not decode
   */
  <T extends @Nullable Object> Future<T> read(
      String key, @Nullable Copy hit, Query query, Function<Answer, T> present) {
    Future<T> result =
        hit != null
            ? finish(key, query, present, Answer.of(hit, Source.LOCAL))
            : succeededFuture(key).compose(unchecked -> ask(Limits.key(unchecked), query, present));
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

  /** The copy's value: the shared one if there is one, or else freshly decoded. */
  @SuppressWarnings("unchecked") // A cache has one codec in a node, so one type of value.
  static <V> @Nullable V valueOf(Copy copy, Codec<V> codec) {
    Future<?> shared = copy.decoded();
    if (shared != null) {
      return (V) shared.result();
    }
    Content content = copy.stored().content();
    if (content != null && copy.isReadable()) {
      return Codecs.decode(codec, content.bytes());
    }
    V value = content == null ? null : Codecs.decodeChecked(codec, content.bytes());
    copy.markReadable(value == null || codec.isShared() ? succeededFuture(value) : null);
    return value;
  }

  private <T extends @Nullable Object> Future<T> ask(
      String key, Query query, Function<Answer, T> present) {
    Promise<Answer> answer = vertx.promise();
    reads.read(query, Map.of(key, answer));
    return answer.future().compose(got -> finish(key, query, present, got));
  }

  private <T> Future<Map<String, T>> askAll(
      List<String> keys, Query query, Function<Answer, @Nullable T> present) {
    Map<String, Promise<Answer>> misses = new LinkedHashMap<>();
    List<Future<@Nullable T>> results = new ArrayList<>(keys.size());
    for (String key : keys) {
      Copy hit = reads.hit(key, query);
      Future<Answer> answer =
          hit != null
              ? succeededFuture(Answer.of(hit, Source.LOCAL))
              : misses.computeIfAbsent(key, missed -> vertx.promise()).future();
      results.add(answer.compose(got -> finish(key, query, present, got)));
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

  private <T extends @Nullable Object> Future<T> finish(
      String key, Query query, Function<Answer, T> present, Answer answer) {
    T result;
    try {
      result = present.apply(answer);
    } catch (RuntimeException e) {
      reads.counters().increment(CacheEvent.UNDECODABLE_VALUE);
      if (query.newerThan() == Query.OWN_LOAD) {
        String message =
            "the codec of cache " + cache + " cannot read what was loaded: " + Text.reason(e);
        return failedFuture(new CorralException(ErrorCode.LOAD_FAILED, message, e));
      }
      long newerThan =
          query.newerThan() == Query.ANY ? answer.copy().stored().loadedAt() : Query.OWN_LOAD;
      return ask(key, query.newerThan(newerThan), present);
    }
    reads.counters().increment(CacheEvent.getFrom(answer.source()));
    Parent parent = query.parent();
    if (parent != null) {
      parent.use(answer);
    }
    return succeededFuture(result);
  }

  private static <T extends @Nullable Object> Future<T> notingFailure(
      Future<T> result, Query query) {
    Parent parent = query.parent();
    return parent == null ? result : result.onFailure(failure -> parent.useFailure());
  }
}
