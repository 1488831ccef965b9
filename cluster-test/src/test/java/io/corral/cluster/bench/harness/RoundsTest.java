package io.corral.cluster.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import org.junit.jupiter.api.Test;

class RoundsTest {
  @Test
  void roundsTakeTurnsAndLeaveOutTheWarmUp() {
    AtomicInteger turn = new AtomicInteger();
    DoubleSupplier measurement = turn::incrementAndGet;

    List<Sample> figures = new Rotation(1, 3).interleave(List.of(measurement, measurement));

    assertThat(figures).extracting(sample -> sample.spread()).containsExactly("5 (3–7)", "6 (4–8)");
  }

  @Test
  void anotherGoesFirstInEachRoundThatCounts() {
    List<String> turns = new ArrayList<>();

    new Rotation(2, 2).rotate(List.of("a", "b"), (name, round) -> turns.add(name + round));

    assertThat(turns).containsExactly("a-1", "b-1", "a0", "b0", "a1", "b1", "b2", "a2");
  }
}
