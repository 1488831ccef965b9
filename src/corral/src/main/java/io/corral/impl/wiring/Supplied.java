package io.corral.impl.wiring;

import io.corral.KeyType;
import io.corral.KeyedLoader;
import io.corral.KeyedWriter;
import io.corral.Loader;
import io.corral.Writer;
import org.jspecify.annotations.Nullable;

/**
 * The user's code that one declaration brings, as code for string keys.
 *
 * @param classLoader that of the user's own loader, and not of what wraps it
 */
record Supplied<V>(
    @Nullable Loader<V> loader, @Nullable Writer<V> writer, @Nullable ClassLoader classLoader) {

  static <V> Supplied<V> nothing() {
    return new Supplied<>(null, null, null);
  }

  static <V> Supplied<V> of(Loader<V> loader, @Nullable Writer<V> writer) {
    return new Supplied<>(loader, writer, loader.getClass().getClassLoader());
  }

  static <K, V> Supplied<V> of(
      KeyType<K> keys, KeyedLoader<K, V> loader, @Nullable KeyedWriter<K, V> writer) {
    return new Supplied<>(
        KeyedCode.loader(keys, loader),
        writer == null ? null : KeyedCode.writer(keys, writer),
        loader.getClass().getClassLoader());
  }
}
