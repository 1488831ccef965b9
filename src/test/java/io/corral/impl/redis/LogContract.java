package io.corral.impl.redis;

import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Stamp;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the protocol needs of the log. The real Lua and the simulation's model both meet it. */
abstract class LogContract {
  static final long LEASE = seconds(2);
  static final long RIDE = seconds(60);
  static final Settings PLAIN = new Settings(LEASE, 5, 0);
  static final Settings RIDING = new Settings(LEASE, 5, RIDE);

  private LogUnderTest redis;

  abstract LogUnderTest create();

  @BeforeEach
  void createLog() {
    redis = create();
  }

  @Test
  void firstSyncResetsToTheStartOfANewEpoch() {
    Log.Synced first = redis.sync(PLAIN, 0, new Log.Sync(1, Stamp.NONE, 0, false));

    assertThat(first.reset()).isTrue();
    assertThat(first.records().after().epoch()).isNotZero();
    assertThat(first.records().end().seq()).isZero();
    assertThat(first.roster()).containsExactly(new Log.Member(1, LEASE, Stamp.NONE));
  }

  @Test
  void syncReturnsTheRecordsAfterItsPositionAPageAtATime() {
    Settings wide = new Settings(LEASE, 5000, 0);
    Client node = new Client(1, wide).join();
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
    Client inside = new Client(1, PLAIN).join();
    Client outside = new Client(2, PLAIN).join();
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
    Client early = new Client(1, PLAIN).join();
    redis.advance(seconds(1.5));
    Client late = new Client(2, PLAIN).join();
    new Client(3, PLAIN).join();
    redis.leave(PLAIN, 0, 3);

    assertThat(late.append(7).roster())
        .containsExactlyInAnyOrder(
            new Log.Member(1, seconds(0.5), early.position),
            new Log.Member(2, LEASE, late.position));
    redis.advance(seconds(0.5));
    assertThat(late.append(7).roster()).map(Log.Member::node).containsExactly(2L);
  }

  @Test
  void lapsedNodeStaysListedForAsLongAsItMayRide() {
    Client node = new Client(1, RIDING).join();

    redis.advance(RIDE - 1000);
    assertThat(node.append(7).roster()).containsExactly(new Log.Member(1, 0, node.position));
    redis.advance(1000);
    assertThat(node.append(7).roster()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"flush", "restart", "rollback"})
  void logThatCannotBeTrustedStartsANewEpochInGrace(String fault) {
    Client node = new Client(1, PLAIN).join();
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
    Client node = new Client(1, PLAIN);
    node.overlap = seconds(15);

    assertThatThrownBy(node::sync).hasMessageContaining("CLOSED");
    redis.advance(seconds(14.9));
    assertThatThrownBy(() -> node.append(7)).hasMessageContaining("CLOSED");
    redis.advance(seconds(2));
    assertThat(node.append(7).inGrace()).isTrue();
    redis.advance(seconds(0.1));
    assertThat(node.sync().admitted()).isTrue();
  }

  @Test
  void differingSettingsAreRefusedWhileAnotherNodeMayBeServing() {
    new Client(1, RIDING).join();
    Client other = new Client(2, PLAIN);

    redis.advance(RIDE - 1000);
    assertThatThrownBy(other::sync).isInstanceOf(Log.Refusal.class);
    redis.advance(1000);
    assertThat(other.sync().roster()).hasSize(1);
  }

  @Test
  void ridingNeedsASecondNodeAndAnEpochAsOldAsARide() {
    Client first = new Client(1, RIDING).join();
    Client second = new Client(2, RIDING).join();
    redis.advance(RIDE - 1000);
    assertThat(first.sync().mayRide()).isFalse();

    redis.advance(1000);
    assertThat(first.sync().mayRide()).as("alone: the second was pruned").isFalse();
    assertThat(second.sync().mayRide()).isTrue();
  }

  @Test
  void newcomerIsAdmittedALeaseAfterAnAdmittedNodeHasSeenIt() {
    Client rider = new Client(1, RIDING).join();
    redis.advance(RIDE);
    new Client(2, RIDING).join();
    assertThat(rider.sync().mayRide()).isTrue();
    Client newcomer = new Client(3, RIDING).join();
    Client another = new Client(4, RIDING).join();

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
    Client node = new Client(1, RIDING);
    node.veteran = true;
    node.sync();
    redis.advance(LEASE);
    assertThat(node.append(7).inGrace()).isTrue();

    node.sync();
    redis.advance(LEASE);

    assertThat(node.append(7).inGrace()).isFalse();
  }

  /** Follows the log as a node does. */
  private final class Client {
    final long node;
    final Settings settings;
    long overlap;
    Stamp position = Stamp.NONE;
    long version;
    boolean veteran;

    Client(long node, Settings settings) {
      this.node = node;
      this.settings = settings;
    }

    Client join() {
      sync();
      sync();
      return this;
    }

    Log.Synced sync() {
      Log.Synced reply =
          redis.sync(settings, overlap, new Log.Sync(node, position, version, veteran));
      position = reply.records().end();
      version = reply.version();
      return reply;
    }

    Log.Appended append(long... scopes) {
      return redis.append(settings, overlap, scopes);
    }
  }
}
