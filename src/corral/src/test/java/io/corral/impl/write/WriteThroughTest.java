package io.corral.impl.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.Mode;
import io.corral.impl.value.Copy;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.World;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Rule 18, on the simulated cluster. */
class WriteThroughTest {
  private final SimCluster cluster =
      SimCluster.settled(
          3, new CacheOptions().setTtl(Duration.ofHours(1)).setLoadTimeout(Duration.ofSeconds(2)));
  private final World world = cluster.world();
  private final SimOrigin origin = cluster.origin();

  @Test
  void loneWriteCostsNoLoadThoughEveryNodeReadsAllTheWhile() {
    cluster.get(0, "k");
    Future<Integer> write = cluster.node(0).update("k");
    while (!write.isComplete()) {
      cluster.nodes().forEach(node -> node.get("k"));
      world.run(World.millis(0.1));
    }

    assertEveryNodeReads(1);
    assertThat(origin.loads("k")).isOne();
  }

  @Test
  void writeThatCommitsFirstAndAppendsLastIsNotCached() {
    latencies(1, 500);
    Future<Integer> early = cluster.node(0).put("k");
    world.run(World.millis(10));
    assertThat(world.await(cluster.node(1).put("k")).result()).isEqualTo(2);

    assertThat(world.await(early).result()).isOne();
    assertEveryNodeReads(2);
  }

  @Test
  void valueWithoutTagsEndsWithAnyTagAndOneWithTagsOnlyWithItsOwn() {
    world.await(cluster.node(0).put("put"));
    world.await(cluster.node(0).update("updated"));

    world.await(cluster.node(1).invalidate(new Invalidation().tag("another")));
    cluster.get(2, "put");
    cluster.get(2, "updated");
    assertThat(List.of(origin.loads("put"), origin.loads("updated"))).containsExactly(1, 0);

    world.await(cluster.node(1).invalidate(new Invalidation().tag(SimOrigin.tagOf("updated"))));
    cluster.get(2, "updated");
    assertThat(origin.loads("updated")).isOne();
  }

  @Test
  void writeThatCommitsAfterItsTimeoutIsInvalidatedAgain() {
    latencies(5000, 1);
    Future<Integer> write = world.await(cluster.node(0).update("k"));
    assertThat(codeOf(write)).isEqualTo(ErrorCode.WRITE_FAILED);
    assertEveryNodeReads(0);

    world.run(World.seconds(4));
    assertEveryNodeReads(1);
  }

  @Test
  void writeThatReachedTheOriginWithoutRedisIsUnconfirmedAndOneThatFailedIsNot() {
    cluster.node(0).link().set(SimLink.State.REFUSED);
    assertThat(codeOf(world.await(cluster.node(0).put("k")))).isEqualTo(ErrorCode.UNCONFIRMED);
    assertThat(origin.version("k")).isOne();

    origin.failures = 1;
    assertThat(codeOf(world.await(cluster.node(0).put("k")))).isEqualTo(ErrorCode.WRITE_FAILED);
  }

  @Test
  void bypassedCacheKeepsNoWrittenValue() {
    world.await(cluster.node(0).modes().set(SimNode.CACHE, Mode.BYPASS));
    assertThat(world.await(cluster.node(0).put("k")).succeeded()).isTrue();

    assertThat(cluster.redis().entries()).isEmpty();
  }

  @Test
  void writeThatSucceedsLateIsInDoubtNoLonger() {
    latencies(2500, 1);
    world.await(cluster.node(0).put("k"));
    assertThat(cluster.node(0).writes().isIdle()).isFalse();

    world.run(World.seconds(1));
    assertEveryNodeReads(1);
    world.run(World.seconds(200));

    assertEveryNodeReads(1);
    assertThat(origin.loads("k")).isOne();
    assertThat(cluster.node(0).leftovers()).isEmpty();
  }

  @Test
  void pageThatWasWrittenBeforeAnyWasLoadedEndsWithTheFirstNestedRead() {
    origin.pages.putAll(Map.of("page", List.of("k"), "other", List.of("k")));
    world.await(cluster.node(0).updatePage("page", "k"));
    assertThat(cluster.node(0).hit("page")).isNotNull();

    cluster.get(1, "other");
    world.run(World.millis(100));

    assertThat(cluster.node(0).hit("page")).isNull();
  }

  @Test
  void pageWhosePartsAreUnknownIsNotForEdges() {
    SimNode node = cluster.node(0);
    node.cache().tiers().nesting().suspect();
    world.await(node.updatePage("page", "k"));

    Copy written = node.hit("page");

    assertThat(node.cache().tiers().mayShare(written, node.loop().now())).isFalse();
  }

  /** Those of the next request and its reply, in milliseconds. */
  private void latencies(int request, int reply) {
    Deque<Integer> next = new ArrayDeque<>(List.of(request));
    boolean[] replied = {false};
    long begun = world.now();
    origin.latency =
        () -> {
          if (!next.isEmpty()) {
            return World.millis(next.remove());
          }
          if (!replied[0] && world.now() >= begun + World.millis(request)) {
            replied[0] = true;
            return World.millis(reply);
          }
          return World.millis(5);
        };
  }

  private void assertEveryNodeReads(int version) {
    for (int node = 0; node < 3; node++) {
      assertThat(SimOrigin.versionOf(cluster.get(node, "k"))).isEqualTo(version);
    }
  }

  private static ErrorCode codeOf(Future<?> failed) {
    return ((CorralException) failed.cause()).code();
  }
}
