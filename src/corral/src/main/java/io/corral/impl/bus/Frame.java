package io.corral.impl.bus;

import io.vertx.core.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * What is published to a channel: a byte for the format (1), and then these, in their order.
 *
 * @param refusal whether the body is the reason why there is no reply, in UTF-8
 * @param number what a reply to it must name, or {@link #NONE}
 * @param replyTo the number of the frame that it answers, or {@link #NONE}
 * @param body a message in the format of {@link Wire}; empty for an ack
 */
record Frame(boolean refusal, long sender, long number, long replyTo, Buffer body) {
  static final long NONE = 0;

  private static final byte FORMAT = 1;
  private static final int HEADER = 2 + 3 * Long.BYTES;

  /** Null if the bytes are of another format, or of none. */
  static @Nullable Frame read(Buffer bytes) {
    return bytes.length() < HEADER || bytes.getByte(0) != FORMAT
        ? null
        : new Frame(
            bytes.getByte(1) != 0,
            bytes.getLong(2),
            bytes.getLong(2 + Long.BYTES),
            bytes.getLong(2 + 2 * Long.BYTES),
            bytes.slice(HEADER, bytes.length()));
  }

  Buffer write() {
    return Buffer.buffer(size())
        .appendByte(FORMAT)
        .appendByte((byte) (refusal ? 1 : 0))
        .appendLong(sender)
        .appendLong(number)
        .appendLong(replyTo)
        .appendBuffer(body);
  }

  int size() {
    return HEADER + body.length();
  }
}
