package io.corral.impl.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BlocksTest {
  private final Blocks blocks = new Blocks();

  @Test
  void smallAndLargePiecesKeepTheirOrder() {
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    Random random = new Random(1);
    for (int length : new int[] {0, 1, 4096, 4095, 1, 7, 100_000, 100_000, 3}) {
      byte[] piece = new byte[length];
      random.nextBytes(piece);
      expected.writeBytes(piece);
      blocks.add(piece);
    }

    assertThat(blocks.size()).isEqualTo(expected.size());
    assertThat(blocks.takeWhole()).isEqualTo(expected.toByteArray());
    assertThat(blocks.takeWhole()).isEmpty();
  }

  @Test
  void singleBytesAreJoined() {
    for (int i = 0; i < 10_000; i++) {
      blocks.add(new byte[1]);
    }

    assertThat(blocks.take()).hasSize(3);
  }
}
