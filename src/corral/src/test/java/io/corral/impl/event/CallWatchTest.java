package io.corral.impl.event;

import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.WriteRejectedException;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import org.junit.jupiter.api.Test;

class CallWatchTest {
  private final World world = new World(1);
  private final CallWatch watch = new CallWatch(new SimLoop(world, 1));

  @Test
  void callsAreOverdueFromTwoSecondsUntilTheyEnd() {
    CallWatch.WatchedCall first = watch.begin("first");
    world.run(seconds(1));
    watch.begin("second");
    assertThat(watch.overdue(seconds(10))).isNull();

    world.run(seconds(2));
    watch.begin("third");
    assertThat(watch.overdue(seconds(10))).isEqualTo(new CallWatch.Overdue(2, "first", seconds(3)));
    first.end(new IllegalStateException("down"));
    assertThat(watch.overdue(seconds(10)))
        .isEqualTo(new CallWatch.Overdue(1, "second", seconds(2)));
  }

  @Test
  void callsThatAreAlwaysSlowGetLongerButNoMoreThanHalfTheirTimeout() {
    CallWatch.WatchedCall usual = watch.begin("k");
    world.run(seconds(5));
    usual.end(null);

    watch.begin("k");
    world.run(seconds(12));
    assertThat(watch.overdue(seconds(60))).isNull();
    assertThat(watch.overdue(seconds(20))).isNotNull();
  }

  @Test
  void refusalsCountTowardsTheShareThatFails() {
    for (int call = 0; call < 20; call++) {
      watch.onEnded(new CorralException(ErrorCode.OVERLOADED, "the queue is full"));
    }
    watch.begin("k").end(null);

    assertThat(watch.failing()).isGreaterThan(0.5);
  }

  @Test
  void callersOwnMistakesAreNoTrouble() {
    watch.onEnded(new CorralException(ErrorCode.BAD_REQUEST, "no such key"));
    watch.onEnded(
        new CorralException(ErrorCode.WRITE_FAILED, "422", new WriteRejectedException("422")));

    assertThat(watch.lastFailure()).isNull();
  }
}
