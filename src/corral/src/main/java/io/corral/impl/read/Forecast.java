package io.corral.impl.read;

/**
 * Whether a cache's next flight is likely to need an election, going by how the latest ones found
 * Redis. Use it on the loop.
 */
final class Forecast {
  /** A petition that was not needed costs some bytes, and one that comes late a round trip. */
  private static final double WORTH_A_PETITION = 0.25;

  private static final double WEIGHT_OF_THE_LATEST = 1.0 / 16;

  private double shareMissed;

  void onLook(boolean missed) {
    shareMissed += ((missed ? 1 : 0) - shareMissed) * WEIGHT_OF_THE_LATEST;
  }

  /** A node that leads while it waits for Redis would make the others wait too. */
  void onSlowLook() {
    shareMissed = 0;
  }

  boolean expectsMiss() {
    return shareMissed >= WORTH_A_PETITION;
  }
}
