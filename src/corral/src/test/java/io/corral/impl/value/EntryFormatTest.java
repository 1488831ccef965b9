package io.corral.impl.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.coherence.Stamp;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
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

  @Property(seed = "1", tries = 300)
  void entryComesBackAsItWasWritten(@ForAll("entries") Stored stored) {
    assertThat(read(EntryFormat.write(stored))).usingRecursiveComparison().isEqualTo(stored);
  }

  @Property(seed = "2", tries = 500)
  void entryWithAFlippedBitOrCutShortIsNoEntry(
      @ForAll("entries") Stored stored, @ForAll @IntRange(max = 100_000) int place) {
    byte[] entry = EntryFormat.write(stored);

    assertThat(read(Arrays.copyOf(entry, place % entry.length))).isNull();
    entry[place % entry.length] ^= (byte) (1 << (place % 8));
    assertThat(read(entry)).isNull();
  }

  @Provide
  Arbitrary<Stored> entries() {
    Arbitrary<Long> number = Arbitraries.longs();
    Arbitrary<String> text = Arbitraries.strings().withCharRange('\0', '\ud7ff').ofMaxLength(40);
    Arbitrary<byte[]> bytes = Arbitraries.bytes().array(byte[].class);
    Arbitrary<Content> content =
        Combinators.combine(text, bytes, Arbitraries.of(Encoding.Kind.class), bytes)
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

  private static Stored sample(Encoding encoding) {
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
        new Content("a/b", new byte[] {42}, encoding));
  }

  private static Stored read(byte[] entry) {
    return EntryFormat.read(ByteBuffer.wrap(entry));
  }
}
