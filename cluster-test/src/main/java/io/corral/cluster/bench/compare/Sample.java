package io.corral.cluster.bench.compare;

import java.util.List;

/** One figure of one contender, in each round. */
record Sample(List<Double> rounds) {

  double median() {
    List<Double> sorted = rounds.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  double least() {
    return rounds.stream().min(Double::compare).orElseThrow();
  }

  double most() {
    return rounds.stream().max(Double::compare).orElseThrow();
  }
}
