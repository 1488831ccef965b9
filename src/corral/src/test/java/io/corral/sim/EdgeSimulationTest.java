package io.corral.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** No purge is lost through the simulation's faults. */
@Tag("slow")
class EdgeSimulationTest {
  private static final int SEEDS = Integer.getInteger("edge.seeds", 300);

  @Test
  void fixedSeedsLeaveNoOldResponseAtTheEdge() {
    long held =
        LongStream.rangeClosed(1, SEEDS)
            .parallel()
            .mapToObj(EdgeRun::of)
            .peek(run -> assertThat(run.failure()).as(run::report).isNull())
            .mapToLong(EdgeRun::held)
            .sum();

    assertThat(held).as("responses left to judge").isGreaterThan(SEEDS);
  }
}
