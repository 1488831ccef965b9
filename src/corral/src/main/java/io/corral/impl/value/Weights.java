package io.corral.impl.value;

/**
 * What a cache's copies count for {@code localMaxSize}. Most values are held decoded, but are
 * weighed before they are decoded, so that part is estimated from the earlier values. Any thread
 * may call it; a lost update only skews the estimate.
 */
public final class Weights {
  /** Caffeine's node and its slots, a {@link Copy}, a future, and the headers of key and bytes. */
  private static final int ENTRY_OVERHEAD = 334;

  private static final int TEXT_OVERHEAD = 48;
  private static final int FIRST_SAMPLES = 64;
  private static final int VALUES_A_SAMPLE = 256;
  private static final double KEPT_A_SAMPLE = 0.98;

  /** An error below this many bytes, or below a quarter, is not worth weighing all copies again. */
  private static final long SMALL_ERROR = 64 << 10;

  private final Runnable onMisjudged;
  private double encoded;
  private double decoded;
  private long seen;
  private volatile double decodedPerByte;

  // The encoded size of the copies that were weighed lately, and the estimate that they were given.
  private long weighed;
  private long estimated;

  /** With what to run, on any thread, when the copies should be weighed again. */
  public Weights(Runnable onMisjudged) {
    this.onMisjudged = onMisjudged;
  }

  /** Whether the next decoded value should be measured: the first ones, and then a few. */
  public boolean wantsSample() {
    return ++seen <= FIRST_SAMPLES || seen % VALUES_A_SAMPLE == 0;
  }

  public synchronized void addSample(int encodedSize, long decodedSize) {
    encoded = KEPT_A_SAMPLE * encoded + Math.max(1, encodedSize);
    decoded = KEPT_A_SAMPLE * decoded + decodedSize;
    decodedPerByte = decoded / encoded;
    if (Math.abs(weighed * decodedPerByte - estimated) > Math.max(SMALL_ERROR, estimated / 4)) {
      weighed = 0;
      estimated = 0;
      onMisjudged.run();
    }
  }

  /** Of a key or a tag, with a reference to it. */
  public static long ofText(String text) {
    return TEXT_OVERHEAD + ofCharacters(text);
  }

  /** A byte each, but one beyond Latin-1 doubles them all. */
  public static long ofCharacters(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0xff) {
        return 2L * text.length();
      }
    }
    return text.length();
  }

  /** Of the value that a caller gets of the copy. */
  public long ofValue(Copy copy) {
    return (long) (copy.size() * Math.max(1, decodedPerByte));
  }

  /** The most that {@link #of} can be. */
  public long atMost(Copy copy) {
    return besideBytes(copy.key(), copy) + copy.fullSize();
  }

  public int of(String key, Copy copy) {
    weighed += copy.size();
    estimated += (long) (copy.size() * decodedPerByte);
    return (int) (besideBytes(key, copy) + copy.heldBytes() + copy.chargeForTraits());
  }

  /** The entry, its key and the decoded value. */
  private long besideBytes(String key, Copy copy) {
    return ENTRY_OVERHEAD + ofCharacters(key) + (long) (copy.size() * decodedPerByte);
  }
}
