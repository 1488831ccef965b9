package io.corral.impl.value;

import java.lang.ref.WeakReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the bytes of a copy that only Java has been reading. Whoever needs them after all gets
 * them written from the decoded value. Any thread may call it.
 */
final class DroppedBytes {
  private final Object value;
  private final Function<Object, byte[]> writer;
  private final int length;

  /** Weak, so that readers who overlap share them, and the tier does not pay for them. */
  private @Nullable WeakReference<byte[]> written;

  DroppedBytes(Object value, Function<Object, byte[]> writer, int length) {
    this.value = value;
    this.writer = writer;
    this.length = length;
  }

  int length() {
    return length;
  }

  synchronized byte[] get() {
    byte[] bytes = written == null ? null : written.get();
    if (bytes == null) {
      bytes = writer.apply(value);
      written = new WeakReference<>(bytes);
    }
    return bytes;
  }

  synchronized boolean wereNeeded() {
    return written != null;
  }
}
