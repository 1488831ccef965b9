package io.corral.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One row in a message. A column becomes text only if it is asked for. */
final class Tuple {
  private static final int NULL = -1;
  private static final int UNCHANGED = -2;

  private final ByteBuffer message;
  private final int[] starts;
  private final int[] lengths;

  /** Reads the message up to the row's end. */
  Tuple(ByteBuffer message) {
    this.message = message;
    this.starts = new int[message.getShort()];
    this.lengths = new int[starts.length];
    for (int i = 0; i < starts.length; i++) {
      byte kind = message.get();
      lengths[i] = kind == 'n' ? NULL : kind == 'u' ? UNCHANGED : message.getInt();
      starts[i] = message.position();
      message.position(starts[i] + Math.max(0, lengths[i]));
    }
  }

  /** An update leaves out a large value that it has not changed. That is not a null. */
  boolean lacks(int column) {
    return lengths[column] == UNCHANGED;
  }

  @Nullable String text(int column) {
    return lengths[column] < 0
        ? null
        : UTF_8.decode(message.slice(starts[column], lengths[column])).toString();
  }
}
