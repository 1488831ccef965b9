package io.corral.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The protocol keeps its promises through the simulation's faults. */
class SimulationTest {
  private static final int QUICK_SEEDS = 100;
  private static final int SEEDS = 700;

  @Test
  void firstSeedsBreakNoPromise() {
    assertNoneBreaksAPromise(1, QUICK_SEEDS);
  }

  @Test
  @Tag("slow")
  void furtherSeedsBreakNoPromise() {
    assertNoneBreaksAPromise(QUICK_SEEDS + 1, SEEDS);
  }

  private static void assertNoneBreaksAPromise(int first, int last) {
    Optional<String> broken =
        LongStream.rangeClosed(first, last)
            .parallel()
            .mapToObj(Run::of)
            .filter(run -> run.failure() != null)
            .map(Run::report)
            .findFirst();

    assertThat(broken).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("io.corral.sim.Stories#names")
  void storyBreaksNoPromise(String story) {
    assertThat(Stories.failureOf(story)).isNull();
  }

  @Test
  @Tag("slow")
  void seedReplaysExactlyAndAnotherDiffers() {
    List<?> histories = historiesOfFirstSeeds();

    assertThat(histories).doesNotHaveDuplicates().isEqualTo(historiesOfFirstSeeds());
  }

  private static List<?> historiesOfFirstSeeds() {
    return LongStream.rangeClosed(1, 20).mapToObj(seed -> Run.of(seed).history()).toList();
  }
}
