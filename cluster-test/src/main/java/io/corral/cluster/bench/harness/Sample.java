package io.corral.cluster.bench.harness;

import java.util.Collections;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/** The values that one figure had, in the order in which they were measured. */
public record Sample(List<Double> values) {

  public static Sample of(List<? extends Number> values) {
    return new Sample(values.stream().map(Number::doubleValue).toList());
  }

  public double median() {
    double[] sorted = sorted();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** By nearest rank. */
  public double percentile(int percent) {
    return sorted()[(int) Math.ceil(values.size() * percent / 100.0) - 1];
  }

  public double least() {
    return Collections.min(values);
  }

  public double most() {
    return Collections.max(values);
  }

  /** The median and the range, in whole numbers. */
  public String spread() {
    return spread(MarkdownTable::whole);
  }

  public String spread(DoubleFunction<String> format) {
    return "%s (%s–%s)"
        .formatted(format.apply(median()), format.apply(least()), format.apply(most()));
  }

  /** The ratio of the medians. */
  public String over(Sample baseline) {
    return MarkdownTable.decimal(median() / baseline.median());
  }

  /** The ratio within each round. */
  public Sample eachOver(Sample baseline) {
    return new Sample(
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i) / baseline.values.get(i))
            .toList());
  }

  private double[] sorted() {
    return values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
  }
}
