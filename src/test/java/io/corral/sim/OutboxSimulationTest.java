package io.corral.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The outbox keeps its promises through the simulation's faults. */
class OutboxSimulationTest {
  private static final int SEEDS = Integer.getInteger("outbox.seeds", 200);

  @Test
  void fixedSeedsLoseNoRowAndDeleteNoneEarly() {
    long relayed =
        LongStream.rangeClosed(1, SEEDS)
            .parallel()
            .mapToObj(OutboxRun::of)
            .peek(run -> assertThat(run.failure()).as(run::report).isNull())
            .mapToLong(OutboxRun::relayed)
            .sum();

    System.out.printf("%,d runs relayed %,d rows.%n", SEEDS, relayed);
    assertThat(relayed).isGreaterThan(10L * SEEDS);
  }
}
