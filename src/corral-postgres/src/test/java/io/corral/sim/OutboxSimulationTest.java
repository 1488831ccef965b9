package io.corral.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The outbox keeps its promises through the simulation's faults. */
@Tag("slow")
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

  @Test
  void deletingARowBeforeItIsConfirmedIsCaught(@TempDir Path scratch) throws Exception {
    String code = "confirmed = invalidate.apply(batch.invalidation());";
    String without =
        "confirmed = Future.succeededFuture(); invalidate.apply(batch.invalidation());";

    assertThat(failureOf(code, without, scratch)).startsWith("Fresh: ");
  }

  @Test
  void relayThatStopsPollingIsCaught(@TempDir Path scratch) throws Exception {
    String code = "poll = loop.schedule(pollInterval, this::start);";

    assertThat(failureOf(code, "", scratch)).startsWith("Drained: ");
  }

  private static String failureOf(String code, String without, Path scratch) throws Exception {
    return new Mutant("Relaying", code, without, OutboxRun.class)
        .hunt("1", scratch)
        .orElseThrow()
        .failure();
  }
}
