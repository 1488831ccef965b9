package io.corral.impl.election;

import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.sim.SimLoop;
import io.corral.sim.World;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CooldownsTest {
  private final World world = new World(1);
  private final SimLoop loop = new SimLoop(world, 1);
  private final Cooldowns cooldowns = new Cooldowns(loop, 100_000);

  @Test
  void floodOfKeysKeepsTheLatestThatFitAndOneTimer() {
    LongStream.range(0, 50_000).forEach(slot -> cooldowns.start(slot, seconds(30)));

    assertThat(LongStream.range(0, 50_000).filter(slot -> cooldowns.remaining(slot) > 0))
        .hasSize(1000)
        .startsWith(49_000L);
    assertThat(loop.timers()).isOne();
  }

  @Test
  void eachEndsInItsOwnTimeAndThenNothingIsLeft() {
    cooldowns.start(1, seconds(30));
    cooldowns.start(2, seconds(1));

    world.run(seconds(2));
    assertThat(cooldowns.remaining(1)).isEqualTo(seconds(28));
    assertThat(cooldowns.remaining(2)).isZero();

    world.run(seconds(29));
    assertThat(loop.timers()).isZero();
  }
}
