package io.corral.impl.outbox;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Invalidation;
import io.corral.outbox.OutboxOptions;
import io.corral.sim.SimOutbox;
import io.corral.sim.SimRelay;
import io.corral.sim.World;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A relay's rules, with invalidations that the test confirms or fails. */
class RelayingTest {
  private record Call(Invalidation invalidation, Promise<Void> outcome) {}

  private static final long POLL = new OutboxOptions().getPollInterval().toNanos();

  private final World world = new World(1);
  private final SimOutbox outbox = new SimOutbox(world);
  private final List<Call> calls = new ArrayList<>();

  @Test
  void rowsShareAsFewInvalidationsAsTheLimitAndSoftnessAllow() {
    commit(tags("a", 60_000));
    commit(tags("b", 1).soft());
    commit(tags("c", 40_000));
    commit(tags("d", 1));
    commit(tags("e", 1).soft());

    relay(calls);

    assertThat(calls)
        .extracting(call -> call.invalidation.getTags().size() + " " + call.invalidation.isSoft())
        .containsExactly("100000 false", "2 true", "1 false");
  }

  @Test
  void byDefaultACommitWaitsLessThanAThirdOfTheHundredMillisecondsPromised() {
    relay(calls);

    for (int row = 1; row <= 100; row++) {
      world.run(world.spread(millis(1), seconds(5)));
      commit(tags("a", 1));
      world.run(millis(33));
      assertThat(calls).hasSize(row);
      calls.get(row - 1).outcome.complete();
    }
  }

  @Test
  void idleRelayPollsLessWhileItsPollsAreCostly() {
    relay(calls);
    world.run(seconds(1));
    outbox.slowness = millis(25);
    outbox.claims = 0;
    world.run(seconds(10));
    assertThat(outbox.claims).isBetween(30, 50);

    outbox.slowness = 0;
    outbox.claims = 0;
    world.run(seconds(10));
    assertThat(outbox.claims).isGreaterThan(380);
  }

  @Test
  void streamOfCommitsCostsOneClaimAPoll() {
    relay(calls);

    for (int row = 0; row < 5000; row++) {
      commit(tags("a", 1));
      world.run(millis(0.2));
    }

    assertThat(outbox.claims).isBetween(40, 42);
  }

  @Test
  void backlogDoesNotWaitForPolls() {
    IntStream.range(0, 2200).forEach(i -> commit(tags(i + "-", 1)));

    relay(calls);
    world.run(POLL - millis(11));

    assertThat(calls).hasSize(5);
  }

  @Test
  void slowBatchDelaysNoOtherAndIsNotRepeatedByItsOwnRelay() {
    commit(tags("slow", 1));
    relay(calls);

    commit(tags("quick", 1));
    world.run(POLL + millis(10));
    calls.get(1).outcome.complete();
    world.run(seconds(9));

    assertThat(outbox.backlog()).isEqualTo(1);
    assertThat(calls).hasSize(2);
  }

  @Test
  void rowsOfAFrozenRelayGoToAnotherWhenItsClaimLapses() {
    commit(tags("a", 1));
    relay(new ArrayList<>()).loop().freeze();
    relay(calls);

    world.run(OutboxTable.CLAIM.toNanos() - millis(100));
    assertThat(calls).isEmpty();
    world.run(seconds(1));
    assertThat(calls).hasSize(1);
  }

  @Test
  void unconfirmedRowsGoToAnotherRelayAtItsNextPoll() {
    List<Call> cutOff = new ArrayList<>();
    commit(tags("a", 1));
    relay(cutOff);
    relay(calls);

    cutOff.get(0).outcome.fail("unconfirmed");
    world.run(POLL + millis(10));

    assertThat(cutOff).hasSize(1);
    assertThat(calls).hasSize(1);
  }

  @Test
  void relayThatCannotConfirmBacksOffButKeepsTrying() {
    List<Long> tries = new ArrayList<>();
    commit(tags("a", 1));
    new SimRelay(
        world,
        "relay",
        outbox,
        POLL,
        invalidation -> {
          tries.add(world.now());
          return Future.failedFuture("unconfirmed");
        });

    world.run(seconds(60));

    assertThat(tries).hasSizeBetween(30, 40);
  }

  @Test
  void relayHoldsABoundedNumberOfRowsAndGoesOnWhenItHasRoom() {
    IntStream.range(0, 11_000).forEach(i -> commit(tags(i + "-", 1)));
    relay(calls);
    world.run(seconds(1));
    assertThat(calls).hasSize(20);

    calls.get(0).outcome.complete();
    world.run(millis(10));

    assertThat(calls).hasSize(21);
  }

  @Test
  void relayHoldsABoundedNumberOfBytes() {
    outbox.rowsAClaim = 1;
    IntStream.range(0, 5).forEach(i -> commit(tags("x".repeat(240), 12_000)));

    relay(calls);
    world.run(seconds(1));

    assertThat(calls).hasSize(3);
  }

  @Test
  void stoppingRelayEndsItsBatchAndTakesNoMore() {
    commit(tags("a", 1));
    Future<Void> stopped = relay(calls).stop();
    commit(tags("b", 1));
    world.run(seconds(2));
    assertThat(stopped.isComplete()).isFalse();

    calls.get(0).outcome.complete();
    world.await(stopped);

    assertThat(calls).hasSize(1);
    assertThat(outbox.backlog()).isEqualTo(1);
  }

  private SimRelay relay(List<Call> made) {
    SimRelay relay =
        new SimRelay(
            world,
            "relay",
            outbox,
            POLL,
            invalidation -> {
              Call call = new Call(invalidation, Promise.promise());
              made.add(call);
              return call.outcome.future();
            });
    world.run(millis(10));
    return relay;
  }

  private void commit(Invalidation invalidation) {
    outbox.insert(invalidation, () -> {}).run();
  }

  private static Invalidation tags(String prefix, int count) {
    Invalidation invalidation = new Invalidation();
    IntStream.range(0, count).forEach(i -> invalidation.tag(prefix + i));
    return invalidation;
  }
}
