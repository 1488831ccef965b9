package io.corral.impl.value;

import io.corral.impl.config.Limits;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/** A value on its way to Redis, as one block of LZ4. */
final class Compression {
  /**
   * From here on it saves more time than it takes at 1 Gbit/s: {@code scripts/bench compression}.
   */
  static final int FROM_BYTES = 4 << 10;

  /** No block of LZ4 stands for more than so many times its length. */
  private static final int BEST_RATIO = 255;

  private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();

  private Compression() {}

  /** Null unless that saves an eighth, as it does not for an image. */
  static @Nullable ByteBuffer compress(byte[] value) {
    byte[] block = new byte[value.length - value.length / 8];
    try {
      int length = LZ4.fastCompressor().compress(value, block);
      return ByteBuffer.wrap(block, 0, length);
    } catch (LZ4Exception doesNotFit) {
      return null;
    }
  }

  /** Null unless the block is that of a value of this length. */
  static byte @Nullable [] expand(ByteBuffer block, int length) {
    if (length < 0
        || length > Math.min(Limits.VALUE_BYTES, (long) BEST_RATIO * block.remaining())) {
      return null;
    }
    ByteBuffer value = ByteBuffer.allocate(length);
    try {
      LZ4.safeDecompressor().decompress(block, value);
      return value.hasRemaining() ? null : value.array();
    } catch (LZ4Exception damaged) {
      return null;
    }
  }
}
