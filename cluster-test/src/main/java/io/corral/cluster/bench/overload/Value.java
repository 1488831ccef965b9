package io.corral.cluster.bench.overload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.vertx.core.buffer.Buffer;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes the value of a key, and checks one as it arrives, in pieces that need not be kept. A value
 * is its version in eight digits, its key, and then a pattern.
 */
final class Value {
  private static final int DIGITS = 8;

  /** Both are prime, so bytes that are lost or repeated in whole buffers shift what is sampled. */
  private static final int PERIOD = 8191;

  private static final int STRIDE = 1021;
  private static final byte[] PATTERN = pattern();

  private final String key;
  private final int size;
  private int seen;
  private int next;
  private int version;
  private boolean wrong;

  Value(Shelf shelf, String key) {
    this.key = key;
    this.size = shelf.size;
  }

  static byte[] bytes(Shelf shelf, String key, int version) {
    byte[] bytes = new byte[shelf.size];
    for (int at = 0; at < bytes.length; at += PERIOD) {
      System.arraycopy(PATTERN, 0, bytes, at, Math.min(PERIOD, bytes.length - at));
    }
    String digits = Integer.toString(version);
    byte[] head = ("0".repeat(DIGITS - digits.length()) + digits + key).getBytes(US_ASCII);
    System.arraycopy(head, 0, bytes, 0, head.length);
    return bytes;
  }

  static String text(Shelf shelf, String key) {
    return new String(bytes(shelf, key, 0), US_ASCII);
  }

  /** Returns the version, or throws if this is not the key's value. */
  static int check(Shelf shelf, String key, @Nullable String text) {
    Value value = new Value(shelf, key);
    if (text != null) {
      value.add(text.length(), text::charAt);
    }
    return value.version();
  }

  void add(Buffer piece) {
    add(piece.length(), piece::getByte);
  }

  /** Throws unless the pieces were the key's whole value. */
  int version() {
    if (wrong || seen != size) {
      throw new IllegalStateException("the " + seen + " bytes of " + key + " are not its value");
    }
    return version;
  }

  private void add(int length, IntUnaryOperator byteAt) {
    int head = DIGITS + key.length();
    for (; next < seen + length; next += next < head ? 1 : STRIDE) {
      int found = byteAt.applyAsInt(next - seen);
      if (next < DIGITS) {
        version = 10 * version + found - '0';
      } else {
        wrong |= found != (next < head ? key.charAt(next - DIGITS) : PATTERN[next % PERIOD]);
      }
    }
    seen += length;
  }

  private static byte[] pattern() {
    Random random = new Random(1);
    byte[] letters = new byte[PERIOD];
    for (int at = 0; at < PERIOD; at++) {
      letters[at] = (byte) ('a' + random.nextInt(26));
    }
    return letters;
  }
}
