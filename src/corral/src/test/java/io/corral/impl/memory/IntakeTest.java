package io.corral.impl.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.config.Sizes;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IntakeTest {
  private final World world = new World(1);

  @Test
  void repeatedLoadReservesWhatItHasSeenThoughSmallValuesHaveComeSince() {
    Budget budget = new Budget(100 * Sizes.MB);
    ValueSizes sizes = new ValueSizes(8 * Sizes.MB);
    Intake intake = new Intake(new SimLoop(world, 1), budget, "page", sizes, 3, World.seconds(5));
    sizes.note(100);

    Incoming again = world.await(intake.reserveForSure(1, 7 * Sizes.MB)).result();

    assertThat(again.charge().bytes()).isEqualTo(21 * Sizes.MB);
  }

  @ParameterizedTest
  @CsvSource({"16, 1000", "16, 65536", "16, 100000000", "102, 8192", "102, 100000000"})
  void largestValuePassesBesideItsWaitingReads(long megabytes, long piece) {
    Budget budget = new Budget(megabytes * Sizes.MB);
    ValueSizes sizes = new ValueSizes(8 * Sizes.MB);
    Intake intake = new Intake(new SimLoop(world, 1), budget, "page", sizes, 3, World.seconds(5));
    budget.readsAccount("page").tryCharge(100 * Sizes.KB);
    Incoming incoming = world.await(intake.reserve(1)).result();

    for (long size = 0; size < intake.largest(); ) {
      size = Math.min(intake.largest(), size + piece);
      assertThat(world.await(incoming.grow(size)).cause()).isNull();
    }

    assertThat(incoming.charge().bytes()).isGreaterThanOrEqualTo(3 * intake.largest());
  }
}
