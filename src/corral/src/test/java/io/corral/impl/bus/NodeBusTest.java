package io.corral.impl.bus;

import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.coherence.Overlap;
import io.corral.impl.election.Ballot;
import io.corral.impl.election.Verdict;
import io.corral.impl.value.CacheKey;
import io.corral.sim.SimCluster;
import io.corral.sim.SimNode;
import io.corral.sim.SimSetup;
import io.corral.sim.Squeeze;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Large replies of a flooded node, on Redis's pub/sub. */
class NodeBusTest {
  private static final Inquiries.Note STATUS = new Inquiries.Note("x".repeat(100 << 10));

  private final World world = new World(1);
  private final SimCluster cluster =
      new SimCluster(
          world, new SimSetup(SimCluster.DEFAULTS, Overlap.of(0)), Catalog.options(), true);
  private SimNode asker;
  private SimNode flooded;

  @BeforeEach
  void start() {
    cluster.usePubSub();
    asker = cluster.join(1);
    flooded = cluster.join(1);
    world.run(cluster.timeToSettle());
    flooded.pubSub().bus().route(Inquiries.Note.class, (sender, note) -> succeededFuture(STATUS));
  }

  @Test
  void statusArrivesThoughTheReserveIsFull() {
    new Squeeze(flooded.budget(), 0, /* sparesTheReserve= */ false);

    assertThat(world.await(askForAValue(100 << 10)).cause()).hasMessageContaining("no room");
    assertThat(world.await(askForTheStatus()).result()).isEqualTo(STATUS);
  }

  @Test
  void statusArrivesThoughValuesFillTheWayToItsAsker() {
    Future<Verdict> first = askForAValue((4 << 20) - 1024);
    Future<Verdict> second = askForAValue((4 << 20) - 1024);
    Future<Inquiries.Note> status = askForTheStatus();

    assertThat(world.await(first).succeeded()).isTrue();
    assertThat(world.await(second).cause()).hasMessageContaining("too much");
    assertThat(world.await(status).result()).isEqualTo(STATUS);
  }

  private Future<Verdict> askForAValue(int size) {
    Verdict value = new Verdict.Result(new byte[size], Map.of());
    flooded.pubSub().bus().route(Ballot.class, (sender, ballot) -> succeededFuture(value));
    Ballot fetch = new Ballot.Fetch(new CacheKey("page", 1, "a"), Ballot.NOBODY);
    return asker.pubSub().bus().peers(Verdict.class).ask(flooded.id(), fetch);
  }

  private Future<Inquiries.Note> askForTheStatus() {
    Inquiries.Note question = new Inquiries.Note("{}");
    return asker.pubSub().bus().peers(Inquiries.Note.class).ask(flooded.id(), question);
  }
}
