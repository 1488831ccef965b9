package io.corral.cluster.workload;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Reads in which a few keys are very popular: key n is read about 1/n as often as key 1. */
public final class SkewedKeys {
  private static final long SEED = 1;

  private SkewedKeys() {}

  /** The same sequence in every run. Equal keys are the same object. */
  public static List<String> generate(int reads, int keys) {
    List<String> names = IntStream.rangeClosed(1, keys).mapToObj(Integer::toString).toList();
    return new SplittableRandom(SEED)
        .doubles(reads)
        .mapToObj(uniform -> names.get((int) Math.pow(keys + 1, uniform) - 1))
        .toList();
  }
}
