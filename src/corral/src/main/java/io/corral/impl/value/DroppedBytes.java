package io.corral.impl.value;

import java.lang.ref.WeakReference;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the bytes that a copy has let go of. Whoever needs them after all gets them written
 * from the decoded value. Any thread may call it.
 */
final class DroppedBytes {
  private final Object value;
  private final Function<Object, byte[]> writer;
  private final int length;
  private final int checksum;

  /** Weak, so that readers who overlap share them, and the tier does not pay for them. */
  private @Nullable WeakReference<byte[]> written;

  DroppedBytes(Object value, Function<Object, byte[]> writer, byte[] bytes) {
    this.value = value;
    this.writer = writer;
    this.length = bytes.length;
    this.checksum = checksumOf(bytes);
  }

  int length() {
    return length;
  }

  /** Throws if they come out otherwise, as they could for an enum whose own JSON changes. */
  synchronized byte[] get() {
    byte[] bytes = written == null ? null : written.get();
    if (bytes == null) {
      bytes = writer.apply(value);
      boolean same = bytes.length == length && checksumOf(bytes) == checksum;
      written = new WeakReference<>(same ? bytes : null);
      if (!same) {
        throw new IllegalStateException("a cached value no longer gives the JSON that it had");
      }
    }
    return bytes;
  }

  synchronized boolean wereNeeded() {
    return written != null;
  }

  private static int checksumOf(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
