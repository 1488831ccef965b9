package io.corral;

import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One named cache with typed keys. Each method does what that of {@link CorralCache} does for the
 * key's {@linkplain KeyType text}, and fails with {@link ErrorCode#BAD_REQUEST} if it has none. A
 * read on a loader's context is a nested read.
 *
 * @param <K> the type of its keys
 * @param <V> the type of its values
 */
public interface KeyedCache<K, V> {

  /** The name that it was declared with. */
  String name();

  /** Converts between its keys and the texts that reports and dead letters show. */
  KeyType<K> keyType();

  /** See {@link CorralCache#get(String)}. */
  Future<@Nullable V> get(K key);

  /** See {@link CorralCache#get(String, Loader)}. */
  Future<@Nullable V> get(K key, KeyedLoader<K, V> loader);

  /** See {@link CorralCache#getIfPresent}. */
  Future<@Nullable V> getIfPresent(K key);

  /** See {@link CorralCache#getEntry}. */
  Future<Entry<V>> getEntry(K key);

  /** See {@link CorralCache#getAll}. */
  Future<Map<K, V>> getAll(Collection<K> keys);

  /** See {@link CorralCache#warm}. */
  Future<Void> warm(Collection<K> keys);

  /** See {@link CorralCache#respond(HttpServerRequest, String)}. */
  Future<Void> respond(HttpServerRequest request, K key);

  /** See {@link CorralCache#respond(HttpServerRequest, String, String, Function)}. */
  Future<Void> respond(
      HttpServerRequest request, K key, String contentType, Function<@Nullable V, String> render);

  /** See {@link CorralCache#update(String, Supplier)}. */
  default Future<@Nullable V> update(K key, Supplier<Future<@Nullable V>> write) {
    return update(key, (same, load) -> write.get());
  }

  /** See {@link CorralCache#update(String, Loader)}. */
  Future<@Nullable V> update(K key, KeyedLoader<K, V> write);

  /** See {@link CorralCache#put}. */
  Future<Void> put(K key, V value);

  /** See {@link CorralCache#remove}. */
  Future<Void> remove(K key);

  /** See {@link CorralCache#deadLetters}. They name keys by their texts. */
  DeadLetters deadLetters();

  /** See {@link CorralCache#invalidate}. */
  Future<Void> invalidate(K key);

  /** See {@link CorralCache#invalidateAll}. */
  Future<Void> invalidateAll();
}
