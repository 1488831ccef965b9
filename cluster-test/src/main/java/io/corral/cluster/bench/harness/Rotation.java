package io.corral.cluster.bench.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Lets what is measured take turns, so that a slow spell of the machine falls on all of it. */
public record Rotation(int warmUps, int counted) {

  /** Gives each its turns, always in this order, and returns the figures of each that count. */
  public List<Sample> interleave(List<? extends DoubleSupplier> measured) {
    List<List<Double>> figures = new ArrayList<>();
    measured.forEach(each -> figures.add(new ArrayList<>()));
    run(
        IntStream.range(0, measured.size()).boxed().toList(),
        /* shift= */ 0,
        (at, round) -> {
          double figure = measured.get(at).getAsDouble();
          if (round > 0) {
            figures.get(at).add(figure);
          }
        });
    return figures.stream().map(Sample::new).toList();
  }

  /** Another goes first in each round that counts. Those rounds are numbered from 1. */
  public <T> void rotate(List<T> measured, ObjIntConsumer<T> turn) {
    run(measured, /* shift= */ 1, turn);
  }

  private <T> void run(List<T> measured, int shift, ObjIntConsumer<T> turn) {
    List<T> order = new ArrayList<>(measured);
    for (int round = 1 - warmUps; round <= counted; round++) {
      for (T each : order) {
        turn.accept(each, round);
      }
      if (round > 0) {
        Collections.rotate(order, -shift);
      }
    }
  }
}
