package io.corral.impl.election;

import static io.corral.sim.World.millis;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.coherence.Peers;
import io.corral.impl.config.Sizes;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Petitions that share a message. */
class CourierTest {
  private static final long SELF = 1;
  private static final long ARBITER = 2;
  private static final long RIVAL = 3;

  private final World world = new World(1);
  private final SimLoop loop = new SimLoop(world, 1);
  private final Arbiter arbiter = new Arbiter(loop, Sizes.MB);
  private final List<Integer> messageSizes = new ArrayList<>();
  private final Courier courier =
      new Courier(loop, SELF, new Arbiter(loop, Sizes.MB), new ToTheArbiter());
  private boolean silent;

  @Test
  void eachElectionOfAMessageGetsItsOwnLeader() {
    arbiter.elect(RIVAL, elect(20, 7));
    arbiter.elect(RIVAL, elect(30, 8));

    Future<Leader> free = courier.ask(ARBITER, elect(10, 101));
    courier.release(ARBITER, new Petition.Release(30, 8, 0));
    Future<Leader> taken = courier.ask(ARBITER, elect(20, 102));
    Future<Leader> released = courier.ask(ARBITER, elect(30, 103));
    world.run(millis(1));

    assertThat(messageSizes).containsExactly(4);
    assertThat(free.result()).isEqualTo(new Leader(SELF, 101, 0, 0));
    assertThat(taken.result()).isEqualTo(new Leader(RIVAL, 7, 0, 0));
    assertThat(released.result()).isEqualTo(new Leader(SELF, 103, 0, 0));
  }

  @Test
  void burstIsSplitIntoMessagesOfABoundedSize() {
    List<Future<Leader>> replies =
        LongStream.rangeClosed(1, 2500).mapToObj(n -> courier.ask(ARBITER, elect(n, n))).toList();
    world.run(millis(1));

    assertThat(messageSizes).containsExactly(1000, 1000, 500);
    assertThat(replies.stream().map(reply -> reply.result().ticket())).isSorted().hasSize(2500);
  }

  @Test
  void silentArbiterFailsEveryElectionOfTheMessage() {
    silent = true;
    List<Future<Leader>> replies =
        List.of(courier.ask(ARBITER, elect(10, 101)), courier.ask(ARBITER, elect(20, 102)));

    world.run(millis(499));
    assertThat(replies).noneMatch(Future::isComplete);
    world.run(millis(2));
    assertThat(replies).allMatch(Future::failed);
  }

  private static Petition.Elect elect(long slot, long ticket) {
    return new Petition.Elect(slot, ticket, Ballot.NOBODY, 0);
  }

  private final class ToTheArbiter implements Peers<Ballot, Verdict> {
    @Override
    public Future<Verdict> ask(long node, Ballot ballot) {
      List<Petition> petitions = ((Ballot.Petitions) ballot).all();
      messageSizes.add(petitions.size());
      return silent
          ? Promise.<Verdict>promise().future()
          : Future.succeededFuture(arbiter.hear(SELF, petitions));
    }

    @Override
    public void tell(long node, Ballot ballot) {
      ask(node, ballot);
    }

    @Override
    public void tellAll(Ballot ballot) {
      throw new AssertionError("petitions go to one node");
    }
  }
}
