package io.corral.cluster.bench.contenders;

import java.io.Serializable;

/** The value that every contender caches: immutable, and a little over 1 KB. */
public record Item(String key, int revision, String text) implements Serializable {
  public static final int TEXT_BYTES = 1024;

  static final String TEXT = "0123456789abcdef".repeat(TEXT_BYTES / 16);

  boolean isOf(String wanted) {
    return key.equals(wanted) && text.equals(TEXT);
  }
}
