package io.corral.impl.wiring;

import static java.util.Objects.requireNonNull;

import io.corral.BatchLoader;
import io.corral.CorralException;
import io.corral.KeyType;
import io.corral.KeyedBatchLoader;
import io.corral.KeyedLoader;
import io.corral.KeyedWrite;
import io.corral.KeyedWriter;
import io.corral.Loader;
import io.corral.WriteRejectedException;
import io.corral.Writer;
import io.corral.impl.origin.RefusedKey;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.function.Function;

/**
 * Lets a node, which knows only texts, call a user's loaders and writers of typed keys. They never
 * see a text that is not a key's own.
 */
final class KeyedCode {
  private KeyedCode() {}

  static <K, V> Loader<V> loader(KeyType<K> keys, KeyedLoader<K, V> loader) {
    return loader instanceof KeyedBatchLoader<K, V> batch
        ? batchLoader(keys, batch)
        : (text, load) -> loader.load(parse(keys, text, RefusedKey::new), load);
  }

  /** A queued write with such a text can never be delivered, so it becomes a dead letter. */
  static <K, V> Writer<V> writer(KeyType<K> keys, KeyedWriter<K, V> writer) {
    return writes ->
        writer.write(
            writes.stream()
                .map(
                    write ->
                        new KeyedWrite<K, V>(
                            write.id(),
                            parse(keys, write.key(), WriteRejectedException::new),
                            write.value()))
                .toList());
  }

  private static <K, V> BatchLoader<V> batchLoader(KeyType<K> keys, KeyedBatchLoader<K, V> loader) {
    return (texts, loads) -> {
      Map<String, K> asked = new LinkedHashMap<>();
      texts.forEach(text -> asked.put(text, parse(keys, text, RefusedKey::new)));
      return requireNonNull(
              loader.loadAll(
                  Collections.unmodifiableSet(new LinkedHashSet<>(asked.values())),
                  key -> loads.apply(keys.text(key))),
              "the loader returned null, not a future")
          .map(values -> byText(asked, values));
    };
  }

  private static <K, V> Map<String, V> byText(Map<String, K> asked, Map<K, V> values) {
    requireNonNull(values, "the batch loader gave null, not a map");
    Map<String, V> found = new HashMap<>();
    asked.forEach((text, key) -> found.put(text, values.get(key)));
    return found;
  }

  private static <K> K parse(
      KeyType<K> keys, String text, Function<CorralException, RuntimeException> refusal) {
    try {
      return keys.parse(text);
    } catch (CorralException e) {
      throw refusal.apply(e);
    }
  }
}
