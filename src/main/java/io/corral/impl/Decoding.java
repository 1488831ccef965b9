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
import io.corral.impl.cache.Origin;
import io.corral.impl.cache.ReadPath;
import io.corral.impl.codec.Codecs;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.VertxInternal;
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
      String key, @Nullable Copy hit, Origin origin, Function<Answer, T> present) {
    Attempt<T> attempt = new Attempt<>(key, origin, present);
    return hit != null ? attempt.finish(new Answer(hit, Source.LOCAL)) : attempt.ask();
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

  private final class Attempt<T extends @Nullable Object> {
    private final String key;
    private final Origin origin;
    private final Function<Answer, T> present;
    private long newerThan = ReadPath.ANY;

    Attempt(String key, Origin origin, Function<Answer, T> present) {
      this.key = key;
      this.origin = origin;
      this.present = present;
    }

    Future<T> ask() {
      try {
        Limits.key(key);
      } catch (CorralException e) {
        return failedFuture(e);
      }
      Promise<Answer> answer = vertx.promise();
      reads.read(key, origin, newerThan, answer);
      return answer.future().compose(this::finish);
    }

    Future<T> finish(Answer answer) {
      T result;
      try {
        result = present.apply(answer);
      } catch (RuntimeException e) {
        return askAgain(answer.copy(), e);
      }
      reads.counters().increment(CacheEvent.getFrom(answer.source()));
      return succeededFuture(result);
    }

    private Future<T> askAgain(Copy unreadable, RuntimeException cause) {
      reads.counters().increment(CacheEvent.UNDECODABLE_VALUE);
      if (newerThan == ReadPath.OWN_LOAD) {
        return failedFuture(
            new CorralException(
                ErrorCode.LOAD_FAILED,
                "the codec of cache "
                    + cache
                    + " cannot read what was loaded: "
                    + Text.reason(cause),
                cause));
      }
      newerThan = newerThan == ReadPath.ANY ? unreadable.stored().loadedAt() : ReadPath.OWN_LOAD;
      return ask();
    }
  }
}
