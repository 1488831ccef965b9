package io.corral.testing;

import java.util.Base64;
import java.util.Random;

/** For a test whose values must be as large on the wire as they are in memory. */
public final class Noise {
  private Noise() {}

  /** ASCII that does not compress. It is the same for each length. */
  public static String text(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes).substring(0, length);
  }
}
