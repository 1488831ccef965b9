package io.corral.impl.redis;

import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Route;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Setup;
import io.corral.impl.coherence.Stamp;
import io.corral.sim.SimSetup;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the protocol needs of the log. The real Lua and the simulation's model both meet it. */
abstract class LogContract {
  static final long LEASE = seconds(2);
  static final long RIDE = seconds(60);
  static final SimSetup PLAIN = new SimSetup(new Settings(LEASE, 5, 0), Overlap.of(0));
  static final SimSetup RIDING = new SimSetup(new Settings(LEASE, 5, RIDE), Overlap.of(0));
  static final SimSetup DEFAULT =
      new SimSetup(new Settings(LEASE, 5, seconds(40), true), Overlap.OF_AN_ADDRESS);

  private LogUnderTest redis;

  abstract LogUnderTest create();

  @BeforeEach
  void createLog() {
    redis = create();
  }

  @Test
  void firstSyncResetsToTheStartOfANewEpoch() {
    Log.Synced first = client(1, PLAIN).sync();

    assertThat(first.reset()).isTrue();
    assertThat(first.records().after().epoch()).isNotZero();
    assertThat(first.records().end().seq()).isZero();
    assertThat(first.roster()).containsExactly(new Log.Member(1, LEASE, Stamp.NONE, -1, 0));
  }

  @Test
  void syncReturnsTheRecordsAfterItsPositionAPageAtATime() {
    SimSetup wide = new SimSetup(new Settings(LEASE, 5000, 0), Overlap.of(0));
    LogClient node = client(1, wide).join();
    long[] scopes = new SplittableRandom(1).longs(Log.PAGE).toArray();
    node.append(scopes);
    assertThat(node.append(-1, 0x0a0d00L).after().seq()).isEqualTo(Log.PAGE);

    Log.Synced first = node.sync();

    assertThat(first.reset()).isFalse();
    assertThat(first.head()).isEqualTo(Log.PAGE + 2);
    assertThat(first.records().scopes()).isEqualTo(scopes);
    assertThat(node.sync().records().scopes()).containsExactly(-1, 0x0a0d00L);
  }

  @Test
  void nodeThatHasFallenOutOfTheWindowIsResetToItsStart() {
    LogClient inside = client(1, PLAIN).join();
    LogClient outside = client(2, PLAIN).join();
    inside.append(1);
    inside.sync();
    inside.append(2, 3, 4, 5, 6);

    assertThat(inside.sync().reset()).isFalse();
    Log.Synced reset = outside.sync();
    assertThat(reset.reset()).isTrue();
    assertThat(reset.records().after().seq()).isOne();
    assertThat(reset.records().scopes()).containsExactly(2, 3, 4, 5, 6);
  }

  @Test
  void appendListsEachNodeWithItsLeaseLeftUntilItIsPrunedOrLeaves() {
    LogClient early = client(1, PLAIN).join();
    redis.advance(seconds(1.5));
    LogClient late = client(2, PLAIN).join();
    client(3, PLAIN).join().leave();

    assertThat(late.append(7).roster())
        .containsExactlyInAnyOrder(early.listed(seconds(0.5), 1), late.listed(LEASE, 3));
    redis.advance(seconds(0.5));
    assertThat(late.append(7).roster()).map(Log.Member::node).containsExactly(2L);
  }

  @Test
  void lapsedNodeStaysListedForAsLongAsItMayRide() {
    LogClient node = client(1, RIDING).join();

    redis.advance(RIDE - 1000);
    assertThat(node.append(7).roster()).containsExactly(node.listed(0, 1));
    redis.advance(1000);
    assertThat(node.append(7).roster()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"flush", "restart", "rollback"})
  void logThatCannotBeTrustedStartsANewEpochInGrace(String fault) {
    LogClient node = client(1, PLAIN).join();
    redis.advance(LEASE);
    assertThat(node.append(7).inGrace()).isFalse();
    node.sync();
    long epoch = node.position.epoch();

    switch (fault) {
      case "flush" -> redis.flush();
      case "restart" -> redis.changeIdentity();
      default -> node.position = new Stamp(epoch, 2);
    }

    Log.Synced reply = node.sync();
    assertThat(reply.reset()).isTrue();
    assertThat(reply.admitted()).isFalse();
    assertThat(node.position.epoch()).isNotEqualTo(epoch);
    assertThat(node.position.seq()).isZero();
    assertThat(node.append(7).inGrace()).isTrue();
  }

  @Test
  void newEpochIsClosedForTheOverlapAndItsGraceStartsThen() {
    LogClient node = client(1, new SimSetup(PLAIN.settings(), Overlap.of(seconds(15))));

    assertThatThrownBy(node::sync).hasMessageContaining("CLOSED");
    redis.advance(seconds(14.9));
    assertThatThrownBy(() -> node.append(7)).hasMessageContaining("CLOSED");
    redis.advance(seconds(2));
    assertThat(node.append(7).inGrace()).isTrue();
    redis.advance(seconds(0.1));
    assertThat(node.sync().admitted()).isTrue();
  }

  @Test
  void eachNodeIsListedWithItsOwnLease() {
    client(1, new SimSetup(new Settings(seconds(9), 7, 0), Overlap.of(0))).join();
    LogClient other = client(2, PLAIN).join();

    redis.advance(seconds(1));

    assertThat(other.append(7).roster())
        .map(Log.Member::leaseLeft)
        .containsExactlyInAnyOrder(seconds(8), seconds(1));
  }

  @Test
  void ridingNeedsASecondNodeAndAnEpochAsOldAsARide() {
    LogClient first = client(1, RIDING).join();
    LogClient second = client(2, RIDING).join();
    redis.advance(RIDE - 1000);
    assertThat(first.sync().mayRide()).isFalse();

    redis.advance(1000);
    assertThat(first.sync().mayRide()).as("alone: the second was pruned").isFalse();
    assertThat(second.sync().mayRide()).isTrue();
  }

  @Test
  void newcomerIsAdmittedALeaseAfterAnAdmittedNodeHasSeenIt() {
    LogClient rider = client(1, RIDING).join();
    redis.advance(RIDE);
    client(2, RIDING).join();
    assertThat(rider.sync().mayRide()).isTrue();
    LogClient newcomer = client(3, RIDING).join();
    LogClient another = client(4, RIDING).join();

    another.sync();
    rider.sync();
    redis.advance(LEASE);
    assertThat(newcomer.sync().admitted()).as("seen only by a node that is not admitted").isFalse();
    rider.sync();
    redis.advance(LEASE - 1000);
    assertThat(newcomer.sync().admitted()).isFalse();
    redis.advance(1000);
    assertThat(newcomer.sync().admitted()).isTrue();
  }

  @Test
  void veteranShortensTheGraceToALeaseOnceItIsInTheEpoch() {
    LogClient node = client(1, RIDING);
    node.veteran = true;
    node.sync();
    redis.advance(LEASE);
    assertThat(node.append(7).inGrace()).isTrue();

    node.sync();
    redis.advance(LEASE);

    assertThat(node.append(7).inGrace()).isFalse();
  }

  @Test
  void witnessesShortenTheGraceAndTheAdmissionOfANodeThatHasSeenItselfListed() {
    LogClient node = client(1, RIDING);
    node.witnessed = true;
    assertThat(node.sync().admittedIn()).isEqualTo(RIDE);

    assertThat(node.sync().admittedIn()).isEqualTo(LEASE);
  }

  @Test
  void firstStartIsClosedOnlyForAsLongAsAConnectionIsTrusted() {
    LogClient node = client(1, DEFAULT);

    assertThatThrownBy(node::sync).isInstanceOf(Log.Closed.class);
    redis.advance(Route.TRUST - 1000);
    assertThatThrownBy(node::sync).isInstanceOf(Log.Closed.class);
    redis.advance(1000);
    assertThat(node.sync().reset()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"arrives", "leaves", "stays away"})
  void promotedReplicaWaitsForEachNodeOfItsRoster(String other) {
    List<LogClient> nodes = runningByDefault(2);
    redis.changeIdentity();
    LogClient newcomer = client(3, DEFAULT);
    assertThatThrownBy(newcomer::sync).isInstanceOf(Log.Closed.class);
    arrive(nodes.get(0));
    redis.advance(seconds(5));
    assertThatThrownBy(nodes.get(1)::sync)
        .as("it has yet to give up its epoch")
        .isInstanceOf(Log.Closed.class);

    switch (other) {
      case "arrives" -> nodes.get(1).sync();
      case "leaves" -> nodes.get(1).leave();
      default -> {
        redis.advance(seconds(15) - 1000);
        assertThatThrownBy(newcomer::sync).isInstanceOf(Log.Closed.class);
        redis.advance(1000);
      }
    }

    assertThat(newcomer.sync().reset()).isTrue();
  }

  @Test
  void emptyServerWaitsForTheNodesThatAnArrivalRemembers() {
    List<LogClient> nodes = runningByDefault(2);
    nodes.get(0).sync();
    redis.flush();
    redis.changeIdentity();

    arrive(nodes.get(0));
    redis.advance(seconds(19));

    assertThatThrownBy(nodes.get(0)::sync).isInstanceOf(Log.Closed.class);
  }

  @Test
  void flushOfTheServerThatHasJustAnsweredWaitsForNobody() {
    LogClient node = runningByDefault(2).get(1);

    redis.flush();

    assertThat(node.append(7).after().seq()).isZero();
  }

  @Test
  void endedEpochGivesWayOnceTheAddressHasLedToItForTheOverlap() {
    LogClient node = runningByDefault(1).get(0);
    node.ended = node.position.epoch();
    node.endedFor = seconds(19);
    assertThat(node.sync().reset()).isFalse();

    redis.advance(Route.TRUST);
    node.endedFor = seconds(20);

    assertThatThrownBy(node::sync).isInstanceOf(Log.Closed.class);
    assertThat(node.reached).isNotEqualTo(node.ended);
  }

  @Test
  void setupsOutliveTheirNodesAndTheirEpochUntilTheirTime() {
    LogClient node = client(1, PLAIN).join();
    client(2, RIDING).join().leave();
    node.sync();
    redis.flush();

    redis.advance(seconds(60) - 1000);
    assertThat(node.sync().setups()).map(Setup::ride).containsExactlyInAnyOrder(0L, RIDE);
    redis.advance(1000);
    assertThat(node.sync().setups()).map(Setup::ride).containsExactly(0L);
  }

  @Test
  void firstReleaseJoinsNodesOnTheNewDefaultsAndWaitsForTheirRides() {
    List<LogClient> nodes = runningByDefault(2);
    redis.advance(seconds(39));
    nodes.get(1).sync();
    redis.advance(seconds(1));
    assertThat(nodes.get(0).sync().mayRide()).isTrue();
    redis.advance(seconds(10));

    LogClient released = client(3, DEFAULT.asReleased()).join();

    assertThat(released.append(7).roster())
        .anyMatch(member -> member.node() == 1 && member.leaseLeft() == seconds(30));
    assertThat(nodes.get(0).sync().setups()).map(Setup::ride).contains(0L);
  }

  @Test
  void logOfTheFirstReleaseGoesOnAndItsTrimmedRecordsCoverEveryScope() {
    LogClient released = client(1, DEFAULT.asReleased()).join();
    released.append(1, 2, 3, 4, 5, 6, 7, 8);
    LogClient node = client(2, DEFAULT);

    assertThat(node.sync().records().scopes()).containsExactly(4, 5, 6, 7, 8);
    node.append(9);

    assertThat(node.position.epoch()).isEqualTo(released.position.epoch());
    assertThat(redis.floors(node.position.epoch(), 1L << 40, -1).floors()).containsExactly(3, 3);
  }

  @Test
  void archiveHasTheLastRecordOfEachScopeAndForgetsOnlyByRaisingFloors() {
    LogClient node = client(1, new SimSetup(new Settings(LEASE, 4, 0), Overlap.of(0))).join();
    long epoch = node.position.epoch();
    long[] scopes = new SplittableRandom(1).longs(40).toArray();
    node.append(scopes[0], scopes[1], scopes[0], scopes[2], scopes[3]);

    assertThat(redis.floors(epoch, scopes[0], scopes[1], scopes[2]))
        .usingRecursiveComparison()
        .isEqualTo(new Log.Archived(3, new long[] {3, 2, 0}));
    assertThat(redis.floors(epoch + 2, scopes[0]).through()).isZero();

    node.append(Arrays.copyOfRange(scopes, 4, 40));

    assertThat(redis.floors(epoch, scopes[0], scopes[39], scopes[37]).floors())
        .as("32 of the first 39 records are kept")
        .containsExactly(7, 7, 39);
  }

  private List<LogClient> runningByDefault(int count) {
    assertThatThrownBy(client(1, DEFAULT)::sync).isInstanceOf(Log.Closed.class);
    redis.advance(Route.TRUST);
    return LongStream.rangeClosed(1, count).mapToObj(node -> client(node, DEFAULT).join()).toList();
  }

  private static void arrive(LogClient node) {
    assertThatThrownBy(node::sync).isInstanceOf(Log.Closed.class);
    assertThatThrownBy(node::sync).isInstanceOf(Log.Closed.class);
  }

  private LogClient client(long node, SimSetup setup) {
    return new LogClient(redis, node, setup);
  }
}
