package io.corral.impl.config;

import java.util.List;

/** Sizes as users write them: {@code 512KB} or {@code 64MB}. A KB is 1,024 bytes. */
public final class Sizes {
  public static final long KB = 1024;
  public static final long MB = 1024 * KB;
  public static final long GB = 1024 * MB;

  private static final Scale SCALE =
      new Scale(
          "512KB or 64MB",
          List.of(
              new Scale.Unit("GB", GB),
              new Scale.Unit("MB", MB),
              new Scale.Unit("KB", KB),
              new Scale.Unit("B", 1)),
          1024 * GB,
          "1024GB");

  private Sizes() {}

  public static long parse(String name, String text) {
    return SCALE.parse(name, text);
  }

  public static String format(long bytes) {
    return SCALE.format(bytes);
  }

  /** Rounded, for a message. */
  public static String about(long bytes) {
    long unit = bytes >= 10 * MB ? MB : bytes >= 10 * KB ? KB : 1;
    return format((bytes + unit / 2) / unit * unit);
  }

  public static long upTo(String name, long bytes, long most) {
    if (bytes < 1 || bytes > most) {
      throw new IllegalArgumentException(
          name + " is " + format(bytes) + "; it must be from 1B to " + format(most));
    }
    return bytes;
  }
}
