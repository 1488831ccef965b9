package io.corral.impl.bus;

import io.corral.impl.config.Sizes;
import io.corral.impl.memory.Charge;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Gathers text whose length is not known beforehand, and pays for it as it grows. Escapes can make
 * it six times as long as the values in it. A write throws if there is no room.
 */
final class ChargedText extends OutputStream {
  /** Its blocks, and the array that they are joined to. */
  static final int COPIES = 2;

  private static final long BLOCK_BYTES = 32 * Sizes.KB;

  private final Charge charge;
  private final List<byte[]> blocks = new ArrayList<>();
  private final ByteArrayOutputStream block = new ByteArrayOutputStream();
  private int size;

  ChargedText(Charge charge) {
    this.charge = charge;
  }

  @Override
  public void write(int one) {
    write(new byte[] {(byte) one});
  }

  @Override
  public void write(byte[] bytes) {
    write(bytes, 0, bytes.length);
  }

  @Override
  public void write(byte[] bytes, int from, int length) {
    block.write(bytes, from, length);
    size += length;
    if (block.size() >= BLOCK_BYTES) {
      charge.resize(Math.max(charge.bytes(), (long) COPIES * size));
      blocks.add(block.toByteArray());
      block.reset();
    }
  }

  byte[] whole() {
    ByteBuffer whole = ByteBuffer.allocate(size);
    blocks.forEach(whole::put);
    return whole.put(block.toByteArray()).array();
  }
}
