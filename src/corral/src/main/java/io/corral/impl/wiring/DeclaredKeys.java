package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;

import io.corral.CorralException;
import io.corral.KeyType;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The type of key that each Java declaration in a node has. Those of one cache must agree, or one
 * could cache a text that the others' invalidations never name. Any thread may call it.
 */
final class DeclaredKeys {
  private final Map<String, Map<Object, KeyType<?>>> byCache = new HashMap<>();

  /** One declaration's type for each cache, so that requests take no lock. */
  private final Map<String, KeyType<?>> current = new ConcurrentHashMap<>();

  /** Makes a declaration, unless a current one of that cache has other keys. */
  synchronized NodeCache declare(
      String cache, KeyType<?> keys, Object declarer, Supplier<NodeCache> declaration) {
    for (KeyType<?> known : byCache.getOrDefault(cache, Map.of()).values()) {
      // By name, since each verticle may have a class loader of its own.
      if (!known.toString().equals(keys.toString())) {
        throw new IllegalArgumentException(
            "cache %s is declared with keys of %s, not %s".formatted(cache, known, keys));
      }
    }
    NodeCache declared = declaration.get();
    byCache.computeIfAbsent(cache, name -> new LinkedHashMap<>()).put(declarer, keys);
    current.put(cache, keys);
    return declared;
  }

  synchronized void withdraw(String cache, Object declarer) {
    Map<Object, KeyType<?>> declared = byCache.get(cache);
    if (declared != null) {
      declared.remove(declarer);
      current.compute(cache, (name, old) -> declared.values().stream().findAny().orElse(null));
    }
  }

  /** Makes the call, unless Java has declared the cache's keys and a text is not one of theirs. */
  <T> Future<T> ifKeys(String cache, Collection<String> texts, Supplier<Future<T>> call) {
    KeyType<?> keys = current.get(cache);
    try {
      if (keys != null) {
        texts.forEach(keys::parse);
      }
    } catch (CorralException refusal) {
      return failedFuture(refusal);
    }
    return call.get();
  }
}
