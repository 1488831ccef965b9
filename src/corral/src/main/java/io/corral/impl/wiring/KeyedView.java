package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CorralCache;
import io.corral.CorralException;
import io.corral.DeadLetters;
import io.corral.Entry;
import io.corral.KeyType;
import io.corral.KeyedCache;
import io.corral.KeyedLoader;
import io.corral.Load;
import io.corral.Loader;
import io.corral.impl.origin.NestableByKey;
import io.corral.impl.read.Callers;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A cache of string keys, seen through a {@link KeyType}. */
final class KeyedView<K, V> implements KeyedCache<K, V>, NestableByKey<K, V> {
  private final KeyType<K> keyType;
  private final CorralCache<V> cache;
  private final Callers callers;

  KeyedView(KeyType<K> keyType, CorralCache<V> cache, Callers callers) {
    this.keyType = keyType;
    this.cache = cache;
    this.callers = callers;
  }

  CorralCache<V> byText() {
    return cache;
  }

  @Override
  public String name() {
    return cache.name();
  }

  @Override
  public KeyType<K> keyType() {
    return keyType;
  }

  @Override
  public Future<@Nullable V> get(K key) {
    return withText(key, cache::get);
  }

  @Override
  public Future<@Nullable V> get(K key, KeyedLoader<K, V> loader) {
    return withText(key, text -> cache.get(text, loaderOf(key, loader, "loader")));
  }

  @Override
  public Future<@Nullable V> getIfPresent(K key) {
    return withText(key, cache::getIfPresent);
  }

  @Override
  public Future<Entry<V>> getEntry(K key) {
    return withText(key, cache::getEntry);
  }

  @Override
  public Future<Map<K, V>> getAll(Collection<K> keys) {
    return readAll(keys, cache::getAll);
  }

  @Override
  public Future<@Nullable V> getFor(Load load, K key) {
    return withText(key, text -> load.get(cache, text));
  }

  @Override
  public Future<Map<K, V>> getAllFor(Load load, Collection<K> keys) {
    return readAll(keys, texts -> load.getAll(cache, texts));
  }

  @Override
  public Future<Void> warm(Collection<K> keys) {
    return withTexts(keys, cache::warm);
  }

  @Override
  public Future<Void> respond(HttpServerRequest request, K key) {
    return withText(key, text -> cache.respond(request, text));
  }

  @Override
  public Future<Void> respond(
      HttpServerRequest request, K key, String contentType, Function<@Nullable V, String> render) {
    return withText(key, text -> cache.respond(request, text, contentType, render));
  }

  @Override
  public Future<@Nullable V> update(K key, KeyedLoader<K, V> write) {
    return withText(key, text -> cache.update(text, loaderOf(key, write, "write")));
  }

  @Override
  public Future<Void> put(K key, V value) {
    return withText(key, text -> cache.put(text, value));
  }

  @Override
  public Future<Void> remove(K key) {
    return withText(key, cache::remove);
  }

  @Override
  public DeadLetters deadLetters() {
    return cache.deadLetters();
  }

  @Override
  public Future<Void> invalidate(K key) {
    return withText(key, cache::invalidate);
  }

  @Override
  public Future<Void> invalidateAll() {
    return cache.invalidateAll();
  }

  private <T extends @Nullable Object> Future<T> withText(K key, Function<String, Future<T>> call) {
    String text;
    try {
      text = keyType.text(key);
    } catch (CorralException refusal) {
      return callers.bind(failedFuture(refusal));
    }
    return call.apply(text);
  }

  private <T> Future<T> withTexts(Collection<K> keys, Function<List<String>, Future<T>> call) {
    List<String> texts;
    try {
      texts = keys.stream().map(keyType::text).toList();
    } catch (CorralException refusal) {
      return callers.bind(failedFuture(refusal));
    }
    return call.apply(texts);
  }

  private Future<Map<K, V>> readAll(
      Collection<K> keys, Function<List<String>, Future<Map<String, V>>> read) {
    List<K> asked = new ArrayList<>(keys);
    return withTexts(asked, texts -> read.apply(texts).map(found -> byKey(asked, texts, found)));
  }

  private Loader<V> loaderOf(K key, KeyedLoader<K, V> loader, String name) {
    requireNonNull(loader, name);
    return (text, load) -> loader.load(key, load);
  }

  private Map<K, V> byKey(List<K> keys, List<String> texts, Map<String, V> found) {
    Map<K, V> values = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      V value = found.get(texts.get(i));
      if (value != null) {
        values.put(keys.get(i), value);
      }
    }
    return values;
  }
}
