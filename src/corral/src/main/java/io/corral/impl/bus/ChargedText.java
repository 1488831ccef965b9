package io.corral.impl.bus;

import io.corral.impl.config.Sizes;
import io.corral.impl.memory.Charge;
import io.corral.impl.request.Blocks;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * Gathers text whose length is not known beforehand, and pays for it as it grows. Escapes can make
 * it six times as long as the values in it. A write throws if there is no room.
 */
final class ChargedText extends OutputStream {
  /** Its blocks, and the array that they are joined to. */
  static final int COPIES = 2;

  private static final long BYTES_A_PAYMENT = 32 * Sizes.KB;

  private final Charge charge;
  private final Blocks blocks = new Blocks();
  private int paidFor;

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
    blocks.add(Arrays.copyOfRange(bytes, from, from + length));
    if (blocks.size() - paidFor >= BYTES_A_PAYMENT) {
      paidFor = blocks.size();
      charge.resize(Math.max(charge.bytes(), (long) COPIES * paidFor));
    }
  }

  byte[] whole() {
    return blocks.takeWhole();
  }
}
