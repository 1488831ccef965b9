package io.corral.impl.origin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.corral.impl.config.Sizes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class InflationTest {
  enum Format {
    GZIP,
    ZLIB,
    BARE
  }

  @Property(tries = 100, seed = "1952")
  void wholeBodyComesBackUpToTheLimit(
      @ForAll Format format,
      @ForAll @IntRange(max = 400_000) int length,
      @ForAll @IntRange(min = 1, max = 256) int alphabet)
      throws IOException {
    byte[] plain = text(length, alphabet);
    byte[] packed = pack(format, plain);

    assertThat(unpack(format, packed, length)).isEqualTo(plain);
    assertThatIllegalStateException()
        .isThrownBy(() -> unpack(format, packed, length - 1))
        .withMessageContaining("more than");
  }

  @Property(tries = 30, seed = "1952")
  void bodyThatIsCutAnywhereOrGoesOnFails(
      @ForAll Format format, @ForAll @IntRange(max = 300) int length) throws IOException {
    byte[] packed = pack(format, text(length, 20));

    for (int size = 0; size < packed.length + 12; size++) {
      byte[] other = Arrays.copyOf(packed, size);
      if (size != packed.length) {
        assertThatIllegalStateException().isThrownBy(() -> unpack(format, other, 1 << 20));
      }
    }
  }

  @Test
  void laterMemberMayHaveEveryOptionalFieldButMustBeWhole() throws IOException {
    byte[] member = pack(Format.GZIP, new byte[] {7});
    ByteArrayOutputStream both = new ByteArrayOutputStream();
    both.write(member);
    // The fixed header, then an extra field, a name, a comment and the header's checksum.
    both.write(
        HexFormat.of().parseHex("1f8b081e000000000003" + "020000ff" + "6100" + "6200" + "0000"));
    both.write(member, 10, member.length - 10);

    assertThat(unpack(Format.GZIP, both.toByteArray(), 2)).containsExactly(7, 7);
    for (int size = member.length + 1; size < both.size(); size++) {
      byte[] cut = Arrays.copyOf(both.toByteArray(), size);
      assertThatIllegalStateException()
          .isThrownBy(() -> unpack(Format.GZIP, cut, 2))
          .withMessageContaining("cut short");
    }
  }

  private static byte[] text(int length, int alphabet) {
    Random random = new Random(length);
    byte[] text = new byte[length];
    for (int i = 0; i < length; i++) {
      text[i] = (byte) random.nextInt(alphabet);
    }
    return text;
  }

  private static byte[] pack(Format format, byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream packer =
        format == Format.GZIP
            ? new GZIPOutputStream(packed)
            : new DeflaterOutputStream(packed, new Deflater(1, format == Format.BARE))) {
      packer.write(plain);
    }
    return packed.toByteArray();
  }

  private static byte[] unpack(Format format, byte[] packed, long limit) {
    try (Inflation inflation =
        new Inflation(packed, format == Format.GZIP, limit, Sizes.format(limit))) {
      byte[] whole = null;
      while (whole == null) {
        whole = inflation.step();
      }
      return whole;
    }
  }
}
