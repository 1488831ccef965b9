package io.corral.impl.value;

/**
 * What a cache's copies count for {@code localMaxSize}. A shared value is held encoded and decoded,
 * but is weighed before it is decoded, so that part is estimated from the values before it. Any
 * thread may call it; a lost update only skews the estimate.
 */
public final class Weights {
  /** Caffeine's node and its slots, a {@link Copy}, a future, and the headers of key and bytes. */
  private static final int ENTRY_OVERHEAD = 318;

  private static final int TEXT_OVERHEAD = 48;
  private static final int FIRST_SAMPLES = 64;
  private static final int VALUES_A_SAMPLE = 256;
  private static final double KEPT_A_SAMPLE = 0.98;

  private double encoded;
  private double decoded;
  private long seen;
  private volatile double decodedPerByte;

  /** Whether the next decoded value should be measured: the first ones, and then a few. */
  public boolean wantsSample() {
    return ++seen <= FIRST_SAMPLES || seen % VALUES_A_SAMPLE == 0;
  }

  public synchronized void addSample(int encodedSize, long decodedSize) {
    encoded = KEPT_A_SAMPLE * encoded + Math.max(1, encodedSize);
    decoded = KEPT_A_SAMPLE * decoded + decodedSize;
    decodedPerByte = decoded / encoded;
  }

  /** Of a key or a tag, with a reference to it. One character beyond Latin-1 doubles it. */
  public static long ofText(String text) {
    return TEXT_OVERHEAD + (long) text.length();
  }

  /** Of the value that a caller gets of the copy. */
  public long ofValue(Copy copy) {
    return (long) (copy.size() * Math.max(1, decodedPerByte));
  }

  /** The most that {@link #of} can be. */
  public long atMost(Copy copy) {
    return ENTRY_OVERHEAD
        + copy.key().length()
        + copy.fullSize()
        + (long) (copy.size() * decodedPerByte);
  }

  public int of(String key, Copy copy) {
    return (int)
        (ENTRY_OVERHEAD
            + key.length()
            + copy.chargeForTraits()
            + copy.size() * (1 + decodedPerByte));
  }
}
