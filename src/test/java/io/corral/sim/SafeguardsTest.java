package io.corral.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The simulation can fail: without any one safeguard, it finds the promise broken. */
class SafeguardsTest {
  private static final int MOST_SEEDS = 20_000;

  @ParameterizedTest
  @EnumSource
  void removingItIsCaught(Safeguard safeguard, @TempDir Path scratch) throws Exception {
    Optional<Mutant.Catch> caught = Mutant.hunt(safeguard, MOST_SEEDS, scratch);

    assertThat(caught).isPresent();
    System.out.printf("Without %s, %s: %s%n", safeguard, caught.get().by(), caught.get().failure());
    assertThat(caught.get().failure()).startsWith(safeguard.promise + ": ");
  }
}
