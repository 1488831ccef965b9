package io.corral.impl.mode;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Consistency;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Mode;
import io.corral.Source;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.election.Ballot;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.Stored;
import io.corral.sim.SimBus;
import io.corral.sim.SimCluster;
import io.corral.sim.SimEdge;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.SimRedis;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The off switch, under a simulated clock. */
class ModesTest {
  private final SimCluster cluster =
      SimCluster.settled(
          3, Catalog.options().setMaxConcurrentLoads(2).setStaleIfError(Duration.ofHours(1)));
  private final World world = cluster.world();
  private final SimOrigin origin = cluster.origin();

  @Test
  void bypassServesAndStoresNothingWithinTheLimitAndNothingOutlivesIt() {
    Stream.of("edited", "untouched").forEach(origin::edit);
    Stream.of("edited", "untouched").forEach(key -> cluster.get(1, key));

    set(0, SimNode.CACHE, Mode.BYPASS);
    assertThat(cluster.get(1, "untouched").source()).isEqualTo(Source.ORIGIN);
    world.await(
        Future.all(IntStream.range(0, 50).mapToObj(i -> cluster.node(1).get("k" + i)).toList()));
    assertThat(cluster.node(1).loader().mostRunning()).isEqualTo(2);
    assertThat(cluster.redis().entries()).hasSize(2);
    origin.failures = 1;
    assertThat(world.await(cluster.node(1).get("untouched")).failed()).isTrue();
    origin.failures = 0;
    origin.edit("edited");

    set(2, ModeTable.ALL_CACHES, Mode.NORMAL);
    assertThat(cluster.get(1, "untouched").source()).isEqualTo(Source.ORIGIN);
    assertThat(SimOrigin.versionOf(cluster.get(1, "edited"))).isEqualTo(2);
  }

  @Test
  void switchingBackCostsOneRecordAndOnlyForWhatWasBypassed() {
    cluster.get(1, "k");
    set(0, "another", Mode.BYPASS);
    set(0, SimNode.CACHE, Mode.NO_ELECTION);

    set(2, ModeTable.ALL_CACHES, Mode.NORMAL);

    assertThat(cluster.node(1).hit("k")).isNotNull();
    world.run(seconds(5));
    assertThat(cluster.node(1).coherence().view().pos()).isOne();
    assertThat(cluster.node(1).modes().table().byCache()).containsOnlyKeys(ModeTable.ALL_CACHES);
  }

  @Test
  void switchingBackWithoutRedisPurgesTheEdgeOnceRedisIsBack() {
    SimEdge edge = new SimEdge(cluster);
    edge.attach();
    set(0, SimNode.CACHE, Mode.BYPASS);
    world.run(seconds(10));
    edge.purges().clear();
    cluster.nodes().forEach(node -> node.link().set(SimLink.State.REFUSED));
    set(1, SimNode.CACHE, Mode.NORMAL);
    world.run(seconds(1));

    cluster.nodes().forEach(node -> node.link().set(SimLink.State.UP));
    world.run(seconds(5));

    assertThat(edge.purges())
        .isNotEmpty()
        .allMatch(purge -> purge.scopes().equals(List.of(Scopes.ofCache(SimNode.CACHE))));
  }

  @Test
  void cacheThatOutlastsRedisStartsAfreshWithoutItAndANewcomerInvalidatesLater() {
    SimCluster eventual =
        SimCluster.settled(1, Catalog.options().setConsistency(Consistency.EVENTUAL));
    SimNode node = eventual.node(0);
    eventual.origin().edit("k");
    eventual.get(0, "k");
    node.link().set(SimLink.State.REFUSED);
    eventual.world().await(node.modes().set(SimNode.CACHE, Mode.BYPASS));
    eventual.origin().edit("k");

    assertThat(eventual.world().await(node.modes().set(SimNode.CACHE, Mode.NORMAL)).succeeded())
        .isTrue();
    eventual.world().run(millis(1));

    assertThat(SimOrigin.versionOf(eventual.get(0, "k"))).isEqualTo(2);
    assertThat(eventual.get(0, "k").source()).isEqualTo(Source.LOCAL);
    eventual.world().await(eventual.join(1).ready());
    node.loop().crash();
    eventual.world().run(seconds(10));
    assertThat(SimOrigin.versionOf(eventual.get(1, "k"))).isEqualTo(2);
    assertThat(eventual.node(1).hit("k")).isNotNull();
  }

  @Test
  void anotherNodesValueCountsAsOlderThanASwitchBackUntilNoClockErrorCanExplainIt() {
    SimCluster alone = SimCluster.settled(1, Catalog.options());
    SimNode node = alone.node(0);
    Tiers tiers = node.cache().tiers();
    node.link().set(SimLink.State.REFUSED);
    alone.world().await(node.modes().set(SimNode.CACHE, Mode.BYPASS));
    alone.world().await(node.modes().set(SimNode.CACHE, Mode.NORMAL));
    alone.world().run(millis(100));
    Stored soonAfter = alone.get(0, "a").copy().stored();
    alone.world().run(seconds(2));
    Stored longAfter = alone.get(0, "b").copy().stored();

    assertThat(tiers.isValid(tiers.copyOf(tiers.keyOf("a"), soonAfter))).as("its own").isTrue();
    assertThat(tiers.isValid(tiers.receive(tiers.keyOf("a"), soonAfter))).isFalse();
    assertThat(tiers.isValid(tiers.receive(tiers.keyOf("b"), longAfter))).isTrue();
  }

  @Test
  void withoutElectionsEachNodeLoadsForItselfAndStillUsesBothTiers() {
    set(0, ModeTable.ALL_CACHES, Mode.NO_ELECTION);
    origin.latency = () -> millis(100);
    cluster
        .bus()
        .filters()
        .add(
            (from, to, message) -> {
              assertThat(message instanceof Ballot).isFalse();
              return false;
            });

    world.await(
        Future.all(Stream.of(0, 0, 1, 1).map(node -> cluster.node(node).get("k")).toList()));

    assertThat(origin.loads()).isEqualTo(2);
    assertThat(cluster.get(2, "k").source()).isEqualTo(Source.REDIS);
  }

  @Test
  void modeSpreadsWithoutRedisToNodesOldAndNewAndIsStoredWhenItReturns() {
    SimRedis.Snapshot before = cluster.redis().snapshot();
    cluster.redis().kill();

    set(0, SimNode.CACHE, Mode.BYPASS);
    world.await(cluster.join(1).ready());
    assertThat(modes()).hasSize(4).containsOnly(Mode.BYPASS);

    cluster.redis().startFrom(before);
    world.run(seconds(2));
    cluster.nodes().forEach(node -> node.loop().crash());
    world.await(cluster.join(1).ready());
    assertThat(modes()).containsExactly(Mode.BYPASS);
  }

  @Test
  void nodeThatMissedASettingStillHasTheLastWord() {
    SimNode behind = cluster.node(2);
    SimBus.Filter cut = (from, to, message) -> to == behind.id();
    cluster.bus().filters().add(cut);
    behind.link().set(SimLink.State.REFUSED);
    Stream.of(Mode.NO_ELECTION, Mode.NORMAL, Mode.BYPASS)
        .forEach(mode -> set(0, ModeTable.ALL_CACHES, mode));
    cluster.bus().filters().remove(cut);

    set(2, SimNode.CACHE, Mode.NO_ELECTION);

    assertThat(modes()).containsOnly(Mode.NO_ELECTION);
  }

  @ParameterizedTest
  @ValueSource(strings = {SimNode.CACHE, ModeTable.ALL_CACHES})
  void callThatWaitsForItsInvalidationDoesNotUndoALaterSetting(String switchedBack) {
    set(0, SimNode.CACHE, Mode.BYPASS);
    SimNode deaf = cluster.node(2);
    cluster
        .bus()
        .filters()
        .add((from, to, message) -> to == deaf.id() && !(message instanceof ModeTable));
    deaf.link().set(SimLink.State.REFUSED);
    Future<Void> earlier = cluster.node(0).modes().set(switchedBack, Mode.NORMAL);
    world.run(millis(200));

    set(1, SimNode.CACHE, Mode.BYPASS);
    assertThat(earlier.isComplete()).isFalse();
    world.await(earlier);

    assertThat(modes()).containsOnly(Mode.BYPASS);
  }

  @Test
  void settingIsUnconfirmedWhileALiveNodeCannotAckItThoughRedisCarriesIt() {
    cluster.bus().filters().add((from, to, message) -> true);

    Future<Void> set = world.await(cluster.node(0).modes().set(SimNode.CACHE, Mode.BYPASS));

    assertThat(((CorralException) set.cause()).code()).isEqualTo(ErrorCode.UNCONFIRMED);
    assertThat(modes()).containsOnly(Mode.BYPASS);
  }

  @Property(seed = "1", tries = 300)
  void tablesMergeToTheSameInAnyOrder(
      @ForAll("tables") ModeTable a, @ForAll("tables") ModeTable b, @ForAll("tables") ModeTable c) {
    ModeTable all = a.merge(b).merge(c);

    assertThat(all)
        .isEqualTo(c.merge(a).merge(b))
        .isEqualTo(a.merge(b.merge(c)))
        .isEqualTo(all.merge(a));
  }

  @Provide
  Arbitrary<ModeTable> tables() {
    Arbitrary<ModeTable.Setting> settings =
        Combinators.combine(Arbitraries.longs().between(1, 4), Arbitraries.longs().between(-2, 2))
            .as(
                (counter, node) ->
                    new ModeTable.Setting(
                        counter,
                        node,
                        List.of(Mode.values()).get(Math.floorMod(counter + node, 3))));
    return Arbitraries.maps(Arbitraries.of("a", "b", ModeTable.ALL_CACHES), settings)
        .ofMaxSize(3)
        .map(ModeTable::new);
  }

  private void set(int node, String cache, Mode mode) {
    assertThat(world.await(cluster.node(node).modes().set(cache, mode)).succeeded()).isTrue();
  }

  private List<Mode> modes() {
    return cluster.alive().stream().map(SimNode::mode).toList();
  }
}
