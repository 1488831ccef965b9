package io.corral.impl.origin;

import io.corral.CorralCache;
import io.corral.KeyedCache;
import io.corral.Load;
import io.corral.impl.codec.Codecs;
import io.corral.impl.codec.Decoder;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@link Load} of one key, as a Java loader gets it. */
final class JavaLoad<V> implements Load {
  private final Origin.Request request;
  private final Decoder<V> decoder;
  private final LoadNotes notes = new LoadNotes();
  private @Nullable V previous;
  private @Nullable RuntimeException refusal;
  private boolean finished;

  JavaLoad(Origin.Request request, Decoder<V> decoder) {
    this.request = request;
    this.decoder = decoder;
  }

  @Override
  public Load tag(String tag) {
    return note(() -> notes.tag(tag));
  }

  @Override
  public Load ttl(Duration ttl) {
    return note(() -> notes.ttl(ttl));
  }

  @Override
  public Load noStore() {
    return note(notes::noStore);
  }

  @Override
  public <C> Future<@Nullable C> get(CorralCache<C> cache, String key) {
    return nestable(cache).get(key, request.parent());
  }

  @Override
  public <K, C> Future<@Nullable C> get(KeyedCache<K, C> cache, K key) {
    return nestable(cache).getFor(this, key);
  }

  @Override
  public <K, C> Future<Map<K, C>> getAll(KeyedCache<K, C> cache, Collection<K> keys) {
    return nestable(cache).getAllFor(this, keys);
  }

  @Override
  public <C> Future<Map<String, C>> getAll(CorralCache<C> cache, Collection<String> keys) {
    return nestable(cache).getAll(keys, request.parent());
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The caller names the type.
  public synchronized <T> @Nullable T previous() {
    Copy copy = request.previous();
    if (previous == null && copy != null) {
      previous = Codecs.decodeIfReadable(decoder.codec(), copy.content());
    }
    return (T) previous;
  }

  @Override
  public boolean recentlyInvalidated() {
    return request.recentlyInvalidated();
  }

  synchronized Loaded encodeAndFinish(@Nullable V value) {
    finished = true;
    if (refusal != null) {
      throw refusal;
    }
    if (value != null && value == previous) {
      notes.keep(request);
    }
    // Encoded even if it was kept: the loader has its own object, and may have changed it.
    Loaded loaded = notes.finish(value == null ? null : decoder.encode(value), null);
    request.incoming().add(loaded.size());
    return loaded;
  }

  /**
   * In a handler such as {@code onSuccess}, an exception fails nothing, and the handler can even
   * run after the value has gone out. Neither may leave a value cached without its tag.
   */
  private synchronized Load note(Runnable note) {
    if (finished) {
      request.parent().retract();
    }
    checkOpen();
    try {
      note.run();
    } catch (RuntimeException e) {
      refusal = e;
      throw e;
    }
    return this;
  }

  private synchronized void checkOpen() {
    if (finished) {
      throw new IllegalStateException(
          "this load has ended; call Load before its future completes, as in map or compose");
    }
  }

  @SuppressWarnings("unchecked") // A cache is nestable for its own type.
  private <C> Nestable<C> nestable(CorralCache<C> cache) {
    checkOpen();
    if (cache instanceof Nestable<?> own) {
      return (Nestable<C>) own;
    }
    throw foreign();
  }

  @SuppressWarnings("unchecked") // A cache is nestable for its own types.
  private static <K, C> NestableByKey<K, C> nestable(KeyedCache<K, C> cache) {
    if (cache instanceof NestableByKey<?, ?> own) {
      return (NestableByKey<K, C>) own;
    }
    throw foreign();
  }

  private static IllegalArgumentException foreign() {
    return new IllegalArgumentException("a nested read needs a cache that Corral.cache returned");
  }
}
