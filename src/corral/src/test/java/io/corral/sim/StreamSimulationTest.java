package io.corral.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Barriers and the bound on a stream's lag hold through the simulation's faults. */
@Tag("slow")
class StreamSimulationTest {
  private static final int SEEDS = Integer.getInteger("stream.seeds", 150);

  @Test
  void fixedSeedsBreakNoPromise() {
    long barriers =
        LongStream.rangeClosed(1, SEEDS)
            .parallel()
            .mapToObj(StreamRun::of)
            .peek(run -> assertThat(run.failure()).as(run::report).isNull())
            .mapToLong(StreamRun::barriers)
            .sum();

    System.out.printf("%,d runs passed %,d barriers.%n", SEEDS, barriers);
    assertThat(barriers).isGreaterThan(5L * SEEDS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "LagWatch | due.add(record); | ",
        "Barriers | askForNext(); return loop | if (asking) { return Future.succeededFuture(); } askForNext(); return loop",
        "RowTags | unknown && (seenWith | false && (seenWith",
        "Stored | .mapToLong(Scopes::ofRows) | .mapToLong(Scopes::ofQueue)"
      })
  void removingASafeguardIsCaught(String file, String code, String without, @TempDir Path scratch)
      throws Exception {
    Mutant mutant = new Mutant(file, code, without == null ? "" : without, StreamRun.class);

    assertThat(mutant.hunt("1", scratch).orElseThrow().failure()).startsWith("Fresh: ");
  }
}
