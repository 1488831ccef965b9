package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.cluster.bench.contenders.Prose;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;

/**
 * The part {@code compression}: from which size LZ4 saves more time than it takes.
 *
 * <p>It cuts 4 MB of text into values of each size, and times the library on them. The time on the
 * wire is not measured, but worked out for 1 Gbit/s. A write gains if it saves more than it takes
 * to compress, and a read if it saves more than it takes to expand.
 */
public final class CompressionGain {
  private static final int TEXT_BYTES = 4 << 20;
  private static final double WIRE_MICROS_A_BYTE = 0.008;
  private static final List<Integer> SIZES =
      List.of(1 << 10, 2 << 10, 4 << 10, 8 << 10, 64 << 10, 1 << 20);

  private final LZ4Compressor compressor;
  private final LZ4SafeDecompressor expander;
  private final MarkdownTable table =
      new MarkdownTable(
          "Value", "Bytes", "Left", "Saved on the wire, µs", "To compress", "To expand");

  private CompressionGain(LZ4Factory lz4) {
    compressor = lz4.fastCompressor();
    expander = lz4.safeDecompressor();
  }

  public static boolean run(Run run) {

    byte[] prose = Prose.of(TEXT_BYTES).getBytes(UTF_8);
    byte[] json = orders();
    // The second is what the library takes where it cannot load its native code.
    for (LZ4Factory lz4 : List.of(LZ4Factory.fastestInstance(), LZ4Factory.fastestJavaInstance())) {
      CompressionGain gain = new CompressionGain(lz4);
      SIZES.forEach(size -> gain.measure(run, "Prose", prose, size));
      SIZES.forEach(size -> gain.measure(run, "JSON", json, size));
      System.out.printf("By %s:%n%n", lz4);
      gain.table.print();
    }
    return true;
  }

  private void measure(Run run, String kind, byte[] text, int size) {
    byte[][] blocks = new byte[TEXT_BYTES / size][];
    Arrays.setAll(blocks, at -> compressor.compress(text, at * size, size));
    // Used again and again, since the first touch of a new heap's pages would take longer than LZ4.
    byte[] room = new byte[compressor.maxCompressedLength(size)];
    IntConsumer compress = at -> compressor.compress(text, at * size, size, room, 0);
    IntConsumer expand = at -> expander.decompress(blocks[at], room);
    List<Sample> micros =
        run.rounds()
            .interleave(
                List.<DoubleSupplier>of(
                    () -> microsEach(blocks.length, compress),
                    () -> microsEach(blocks.length, expand)));
    double left = Arrays.stream(blocks).mapToInt(block -> block.length).average().orElseThrow();
    table.row(
        kind,
        MarkdownTable.whole(size),
        MarkdownTable.percent(left / size),
        decimal((size - left) * WIRE_MICROS_A_BYTE),
        decimal(micros.get(0).median()),
        decimal(micros.get(1).median()));
  }

  private static double microsEach(int count, IntConsumer work) {
    long start = System.nanoTime();
    for (int at = 0; at < count; at++) {
      work.accept(at);
    }
    return (System.nanoTime() - start) / 1e3 / count;
  }

  /** Rows as an API has them, whose ids, times and numbers are random. */
  private static byte[] orders() {
    Random random = new Random(1);
    String words = Prose.of(1 << 16);
    JsonArray orders = new JsonArray();
    for (int count = TEXT_BYTES / 128; count > 0; count--) {
      int from = random.nextInt(words.length() - 40);
      orders.add(
          JsonObject.of(
              "id", new UUID(random.nextLong(), random.nextLong()).toString(),
              "placedAt", Instant.ofEpochSecond(1_700_000_000 + random.nextInt(1 << 25)),
              "product", words.substring(from, from + 40),
              "quantity", 1 + random.nextInt(9),
              "price", random.nextInt(100_000) / 100.0,
              "inStock", random.nextBoolean()));
    }
    return orders.toBuffer().getBytes();
  }
}
