package io.corral.impl.tier;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Codec;
import io.corral.Source;
import io.corral.impl.codec.Codecs;
import io.corral.impl.value.Loaded;
import io.corral.sim.SimCluster;
import io.corral.sim.SimNode;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.corral.testing.Noise;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Node 1 reads what only its peers hold, after Redis was flushed. */
class PeerTierTest {
  private final SimCluster cluster = SimCluster.settled(3, Catalog.options());
  private final World world = cluster.world();
  private final SimNode reader = cluster.node(1);

  @Test
  void largestBatchLoadsNothingThoughItsSearchesWaitTheirTurn() {
    List<String> keys = holdOn(10_000, 0);

    assertThat(world.await(readAll(keys)).succeeded()).isTrue();

    assertThat(cluster.origin().loads()).isEqualTo(keys.size());
  }

  @Test
  void largeValuesComeFromOneHolderAndAFewAtATime() {
    String megabyte = Noise.text(1 << 20);
    cluster.origin().notes =
        (key, row) ->
            Loaded.of(Codecs.encode(Codec.json(Padded.class), new Padded(megabyte + "=1")));
    List<String> keys = holdOn(12, 0, 2);
    AtomicInteger asked = new AtomicInteger();
    AtomicInteger sent = new AtomicInteger();
    List<Integer> underWay = new ArrayList<>();
    cluster
        .bus()
        .filters()
        .add(
            (from, to, message) -> {
              if (message instanceof PeerTier.Wanted wanted
                  && wanted.mostBytes() > megabyte.length()) {
                underWay.add(asked.incrementAndGet() - sent.get());
              } else if (message instanceof PeerTier.Offer offer && offer.entry().length > 0) {
                sent.incrementAndGet();
              }
              return false;
            });

    assertThat(world.await(readAll(keys)).succeeded()).isTrue();

    assertThat(cluster.origin().loads()).isEqualTo(keys.size());
    assertThat(sent).hasValue(keys.size());
    assertThat(underWay).allMatch(atOnce -> atOnce <= 2);
  }

  @Test
  void silentPeerDelaysOneMissAndIsAskedAgainOnceItAnswers() {
    List<String> keys = holdOn(1, 2);
    long holder = cluster.node(2).id();
    cluster
        .bus()
        .filters()
        .add((from, to, message) -> to == holder && message instanceof PeerTier.Wanted);
    world.await(reader.get("first"));

    long start = world.now();
    world.await(reader.get("second"));
    assertThat(world.now() - start).isLessThan(millis(50));

    cluster.bus().filters().clear();
    world.run(seconds(4));
    IntStream.range(0, 2).forEach(i -> world.await(reader.get("probe" + i)));
    assertThat(world.await(reader.get(keys.get(0))).result().source()).isEqualTo(Source.PEER);
  }

  private record Padded(String text) {}

  private List<String> holdOn(int count, int... holders) {
    List<String> keys = IntStream.range(0, count).mapToObj(i -> "k" + i).toList();
    keys.forEach(cluster.origin()::edit);
    for (int holder : holders) {
      world.await(Future.all(List.copyOf(cluster.node(holder).getAll(keys, null).values())));
    }
    cluster.redis().flush();
    world.run(seconds(5));
    return keys;
  }

  private Future<?> readAll(List<String> keys) {
    return Future.all(List.copyOf(reader.getAll(keys, null).values()));
  }
}
