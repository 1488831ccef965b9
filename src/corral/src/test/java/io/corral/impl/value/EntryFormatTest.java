package io.corral.impl.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.coherence.Stamp;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class EntryFormatTest {
  private static final String COMMON =
      "0000000000000007"
          + "0000000000000008"
          + "0000000000000009"
          + "000000000000000a"
          + "000000000000000b"
          + "01"
          + "00000001000174"
          + "00000001000000000000000c"
          + "000165"
          + "010003612f62";

  /** What Redis holds must open in every later release. */
  @Test
  void formatOneStaysReadable() {
    String hex = "0194b4f87a" + COMMON + "2a";

    assertThat(read(HexFormat.of().parseHex(hex)))
        .usingRecursiveComparison()
        .isEqualTo(sample(Encoding.of(Encoding.Kind.OLD_ENTRY)));
  }

  @Test
  void formatTwoStaysAsItIs() {
    Stored stored = sample(new Encoding(Encoding.Kind.FIELDS, new byte[] {5}));
    String hex = "027599b555" + COMMON + "03" + "0000000105" + "2a";

    assertThat(HexFormat.of().formatHex(EntryFormat.write(stored))).isEqualTo(hex);
    assertThat(read(HexFormat.of().parseHex(hex))).usingRecursiveComparison().isEqualTo(stored);
  }

  @Test
  void compressedValueStaysReadable() {
    // One literal, a match that repeats it 294 times, and five more literals.
    String block = "1f2a0100ff14" + "502a2a2a2a2a";

    assertThat(read(compressed(300, block)).content().bytes()).hasSize(300).containsOnly(42);
    for (int falseLength : new int[] {-1, 0, 299, 301, Integer.MAX_VALUE}) {
      assertThat(read(compressed(falseLength, block))).isNull();
    }
  }

  @Property(seed = "3", tries = 300)
  void blockOfAnyBytesIsNoEntryOrHasItsLength(
      @ForAll byte[] block, @ForAll @IntRange(max = 300) int length) {
    Stored stored = read(compressed(length, HexFormat.of().formatHex(block)));

    assertThat(stored == null || stored.size() == length).isTrue();
  }

  @Test
  void onlyALargeValueThatShrinksIsCompressed() {
    byte[] noise = new byte[1 << 20];
    new Random(1).nextBytes(noise);

    assertThat(written(new byte[Compression.FROM_BYTES])).hasSizeLessThan(200);
    assertThat(written(new byte[Compression.FROM_BYTES - 1]))
        .endsWith(new byte[Compression.FROM_BYTES - 1]);
    assertThat(written(noise))
        .endsWith(Arrays.copyOfRange(noise, noise.length - 100, noise.length));
  }

  @Property(seed = "1", tries = 300)
  void entryComesBackAsItWasWritten(@ForAll("entries") Stored stored) {
    assertThat(read(EntryFormat.write(stored, true)))
        .usingRecursiveComparison()
        .withEqualsForType(Arrays::equals, byte[].class)
        .isEqualTo(stored);
  }

  @Property(seed = "2", tries = 500)
  void entryWithAFlippedBitOrCutShortIsNoEntry(
      @ForAll("entries") Stored stored, @ForAll @IntRange(max = 100_000) int place) {
    byte[] entry = EntryFormat.write(stored, true);

    assertThat(read(Arrays.copyOf(entry, place % entry.length))).isNull();
    entry[place % entry.length] ^= (byte) (1 << (place % 8));
    assertThat(read(entry)).isNull();
  }

  @Provide
  Arbitrary<Stored> entries() {
    Arbitrary<Long> number = Arbitraries.longs();
    Arbitrary<String> text = Arbitraries.strings().withCharRange('\0', '\ud7ff').ofMaxLength(40);
    Arbitrary<byte[]> bytes = Arbitraries.bytes().array(byte[].class);
    Arbitrary<byte[]> values =
        Combinators.combine(bytes, Arbitraries.of(1, 1, 30, 3000))
            .as((part, times) -> new String(part, ISO_8859_1).repeat(times).getBytes(ISO_8859_1));
    Arbitrary<Content> content =
        Combinators.combine(text, values, Arbitraries.of(Encoding.Kind.class), bytes)
            .as((type, value, kind, detail) -> new Content(type, value, new Encoding(kind, detail)))
            .injectNull(0.2);
    Arbitrary<long[]> times = number.array(long[].class).ofSize(5);
    return Combinators.combine(
            times,
            Arbitraries.of(Stored.Trust.class),
            text.list().ofMaxSize(5),
            number.array(long[].class).ofMaxSize(5),
            Arbitraries.of("W/1").injectNull(0.5),
            content)
        .as(
            (t, trust, tags, inherited, etag, value) ->
                new Stored(
                    new Stamp(t[0], t[1]),
                    t[2],
                    t[3],
                    value != null && t[3] % 2 == 0,
                    t[4],
                    trust,
                    tags,
                    inherited,
                    etag,
                    value));
  }

  private static byte[] compressed(int length, String block) {
    byte[] rest =
        HexFormat.of()
            .parseHex(
                COMMON.replace("010003612f62", "050003612f62")
                    + "0000000000"
                    + HexFormat.of().toHexDigits(length)
                    + block);
    CRC32C crc = new CRC32C();
    crc.update(rest);
    return ByteBuffer.allocate(5 + rest.length)
        .put((byte) 2)
        .putInt((int) crc.getValue())
        .put(rest)
        .array();
  }

  private static byte[] written(byte[] value) {
    return EntryFormat.write(sample(new Content("a/b", value)), true);
  }

  private static Stored sample(Encoding encoding) {
    return sample(new Content("a/b", new byte[] {42}, encoding));
  }

  private static Stored sample(Content content) {
    return new Stored(
        new Stamp(7, 8),
        9,
        10,
        false,
        11,
        Stored.Trust.PROVISIONAL,
        List.of("t"),
        new long[] {12},
        "e",
        content);
  }

  private static Stored read(byte[] entry) {
    return EntryFormat.read(ByteBuffer.wrap(entry));
  }
}
