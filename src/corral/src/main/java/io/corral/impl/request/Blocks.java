package io.corral.impl.request;

import io.corral.impl.config.Sizes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;

/**
 * Gathers bytes that come in pieces, since one growing array would be copied again and again. Its
 * user pays for them. One thread at a time may call it.
 */
public final class Blocks {
  /** Smaller pieces are joined, since each array costs more than a few bytes do. */
  private static final long LEAST_BYTES = 4 * Sizes.KB;

  private final ByteArrayOutputStream small = new ByteArrayOutputStream();
  private Deque<byte[]> blocks = new ArrayDeque<>();
  private int size;

  /** It may keep the array. */
  public void add(byte[] piece) {
    size += piece.length;
    if (piece.length >= LEAST_BYTES) {
      endBlock();
      blocks.add(piece);
    } else {
      small.writeBytes(piece);
      if (small.size() >= LEAST_BYTES) {
        endBlock();
      }
    }
  }

  public int size() {
    return size;
  }

  /** Hands over all that it holds, in order. */
  public Queue<byte[]> take() {
    endBlock();
    Queue<byte[]> taken = blocks;
    blocks = new ArrayDeque<>();
    size = 0;
    return taken;
  }

  /** The same, as one array. */
  public byte[] takeWhole() {
    ByteBuffer whole = ByteBuffer.allocate(size);
    take().forEach(whole::put);
    return whole.array();
  }

  public void clear() {
    blocks.clear();
    small.reset();
    size = 0;
  }

  private void endBlock() {
    if (small.size() > 0) {
      blocks.add(small.toByteArray());
      small.reset();
    }
  }
}
