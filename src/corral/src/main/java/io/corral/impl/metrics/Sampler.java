package io.corral.impl.metrics;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Passes some reads from their threads to the loop, with no lock. Its slots are made when they are
 * first needed, and then used again and again.
 *
 * <p>While reads are few, it takes every one. Each time that it has taken {@link #STEP} since the
 * loop last came, it halves its rate, and each sample stands for twice as many reads.
 */
final class Sampler {
  private static final int STEP = 512;
  private static final int SLOTS = 8 * STEP;
  private static final int BLOCK = 64;
  private static final int BYTES_A_SLOT = 30;
  private static final int LOWEST_RATE = 24;

  /** Its multiples spread evenly, and in step with no cycle of keys. */
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  /** Takes a sample. */
  interface SampleConsumer {
    void accept(String key, int size, long weight, long age, long latency);
  }

  /** Some slots. A slot's key is set last, and publishes the rest. */
  private static final class Block {
    final AtomicReferenceArray<@Nullable String> keys = new AtomicReferenceArray<>(BLOCK);
    final int[] sizes = new int[BLOCK];
    final int[] weights = new int[BLOCK];
    final long[] ages = new long[BLOCK];
    final long[] latencies = new long[BLOCK];
  }

  private final AtomicInteger taken = new AtomicInteger();
  private final AtomicReferenceArray<@Nullable Block> blocks =
      new AtomicReferenceArray<>(SLOTS / BLOCK);

  /** One read in 2 to the power of this is taken. A lost update only skews the rate. */
  private volatile int halvings;

  // The loop's own: the next slot to read, and the one that it found taken but not yet filled.
  private int drained;
  private int awaited = -1;

  /**
   * Returns how many reads this one stands for, or 0 if it is not to be taken.
   *
   * @param ticket a random number, or the next of a count
   */
  int draw(long ticket) {
    int rate = halvings;
    return ((ticket * GOLDEN_RATIO) >>> 1) >>> (Long.SIZE - 1 - rate) == 0 ? 1 << rate : 0;
  }

  void add(String key, int size, int weight, long age, long latency) {
    int slot = taken.getAndIncrement();
    if (slot % STEP == STEP - 1) {
      setHalvings(halvings + 1);
    }
    if (slot >= 0 && slot < SLOTS) {
      Block block = blockOf(slot);
      int at = slot % BLOCK;
      block.sizes[at] = size;
      block.weights[at] = weight;
      block.ages[at] = age;
      block.latencies[at] = latency;
      block.keys.setRelease(at, key);
    }
  }

  /** On the loop. A sample that is being added just now has until the next call. */
  void drain(SampleConsumer sink) {
    int seen;
    do {
      seen = taken.get();
      if (!drainUpTo(Math.min(SLOTS, seen), sink)) {
        return;
      }
    } while (!taken.compareAndSet(seen, 0));
    int count = drained;
    drained = 0;
    awaited = -1;
    // What a burst has needed is let go, and what steady traffic needs is kept.
    for (int block = count == 0 ? 0 : 2 * Math.max(count, STEP) / BLOCK;
        block < blocks.length();
        block++) {
      if (blocks.getPlain(block) != null) {
        blocks.set(block, null);
      }
    }
    // The rate rises only so far that the same traffic would stay short of one step.
    int room = Integer.numberOfLeadingZeros(count) - Integer.numberOfLeadingZeros(STEP / 2);
    setHalvings(count == 0 ? 0 : halvings - Math.max(0, room));
  }

  private boolean drainUpTo(int count, SampleConsumer sink) {
    for (; drained < count; drained++) {
      Block block = blockOf(drained);
      int at = drained % BLOCK;
      String key = block.keys.getAndSet(at, null);
      if (key != null) {
        sink.accept(key, block.sizes[at], block.weights[at], block.ages[at], block.latencies[at]);
      } else if (awaited != drained) {
        awaited = drained;
        return false;
      }
    }
    return true;
  }

  long bytes() {
    long bytes = 0;
    for (int block = 0; block < blocks.length() && blocks.getPlain(block) != null; block++) {
      bytes += BLOCK * BYTES_A_SLOT;
    }
    return bytes;
  }

  private Block blockOf(int slot) {
    Block block = blocks.get(slot / BLOCK);
    if (block != null) {
      return block;
    }
    Block made = new Block();
    return requireNonNullElse(blocks.compareAndExchange(slot / BLOCK, null, made), made);
  }

  private void setHalvings(int count) {
    halvings = Math.max(0, Math.min(LOWEST_RATE, count));
  }
}
