package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.impl.coherence.Notice;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Settings;
import io.corral.testing.Catalog;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Races that need too many coincidences for a seed to find soon, told step by step. Each ends with
 * an edit that some node has every chance to miss, under the same checks as a seed.
 */
public enum Story {
  /** A reset's reply is overtaken by records that the node has acked since. */
  LATE_RESET {
    @Override
    void tell(Stage stage) {
      SimNode reader = stage.node(1);
      reader.link().lagSyncs(millis(200), millis(200));
      stage.untilNextSync(reader);
      stage.invalidateOthers(stage.node(0), 5);
      stage.run(millis(20));
      stage.read(stage.node(0), "cold");
      stage.run(millis(200));
      stage.editByTag(stage.node(0), "cold");
      stage.run(millis(200));
    }
  },

  /** A node holds a value stamped past its own position, and then the epoch ends. */
  COPY_AHEAD_OF_A_LOST_EPOCH {
    @Override
    void tell(Stage stage) {
      stage.loadAheadOf(stage.node(1));
      stage.read(stage.node(1), "cold");
      stage.cluster.redis().evictControl();
      stage.editByTag(stage.node(0), "cold");
    }
  },

  /** The same value is only in Redis when the epoch ends. */
  ENTRY_AHEAD_OF_A_LOST_EPOCH {
    @Override
    void tell(Stage stage) {
      stage.loadAheadOf(stage.node(1));
      stage.cluster.redis().evictControl();
      stage.editByTag(stage.node(0), "cold");
      stage.run(millis(300));
    }
  },

  /** A writer pauses before it applies its own record, and its vouch serves a warm reset. */
  VOUCH_ENDS_DURING_A_PAUSE {
    @Override
    void tell(Stage stage) {
      SimNode writer = stage.node(0);
      SimNode rider = stage.node(1);
      rider.link().set(SimLink.State.REFUSED);
      stage.run(seconds(3));
      writer.link().lagSyncs(0, millis(100));
      stage.untilNextSync(writer);
      stage.cutOff(rider);
      stage.deafen(writer);
      stage.run(millis(10));
      stage.invalidateOthers(stage.node(2), 1);
      stage.run(millis(10));
      stage.editByTag(writer, "k");
      stage.run(millis(120));
      writer.loop().freeze();
      stage.cluster.redis().flush();
      rider.link().set(SimLink.State.UP);
      stage.run(seconds(3));
      writer.loop().thaw(() -> {});
    }
  },

  /** A writer confirms by waiting out two riders, and then says goodbye to them. */
  WRITER_LEAVES_THE_RIDERS {
    @Override
    void tell(Stage stage) {
      SimNode writer = stage.node(0);
      Stream.of(1, 2).forEach(rider -> stage.node(rider).link().set(SimLink.State.SILENT));
      stage
          .cluster
          .bus()
          .filters()
          .add((from, to, message) -> from == writer.id() && !(message instanceof Notice.Goodbye));
      stage.editByTag(writer, "k");
      stage.run(seconds(3));
      writer.stop();
      stage.run(millis(500));
    }
  },

  /** A rider can learn of a newcomer only from its peers. */
  NEWCOMER_BEHIND_A_RIDERS_BACK {
    @Override
    void tell(Stage stage) {
      stage.node(0).link().set(SimLink.State.SILENT);
      SimNode newcomer = stage.cluster.join(1);
      stage.cutOff(newcomer);
      stage.run(seconds(4));
      Stream.of(1, 2).forEach(peer -> stage.node(peer).link().set(SimLink.State.SILENT));
      stage.editByTag(newcomer, "k");
    }
  },

  /** A veteran sleeps through a whole epoch, in which two newcomers would like to ride. */
  VETERAN_SKIPS_AN_EPOCH {
    @Override
    void tell(Stage stage) {
      SimNode veteran = stage.node(0);
      Stream.of(1, 2).forEach(other -> stage.node(other).loop().crash());
      stage.cutOff(veteran);
      veteran.link().set(SimLink.State.SILENT);
      stage.cluster.redis().flush();
      List<SimNode> newcomers = List.of(stage.cluster.join(1), stage.cluster.join(1));
      stage.run(seconds(1));
      newcomers.forEach(node -> stage.read(node, "k"));
      newcomers.forEach(node -> node.link().set(SimLink.State.SILENT));
      stage.run(millis(10));
      stage.cluster.redis().flush();
      veteran.link().set(SimLink.State.UP);
      stage.editByTag(veteran, "k");
    }
  };

  abstract void tell(Stage stage);

  /** Plays the story of this name, and returns the promise that was broken, or null. */
  public static String failureOf(String name) {
    Stage stage = new Stage();
    try {
      valueOf(name).tell(stage);
      for (int step = 0; step < 600; step++) {
        stage.cluster.running().forEach(stage.checker::readAll);
        stage.run(millis(10));
      }
      return null;
    } catch (AssertionError broken) {
      return broken.getMessage();
    }
  }

  /** Three nodes that may ride, and that each hold {@code k}. */
  static final class Stage {
    final SimCluster cluster =
        SimCluster.settled(3, new Settings(seconds(2), 4, seconds(60)), 0, Catalog.options());
    final Checker checker = new Checker(cluster, List.of("k", "cold"));

    Stage() {
      Stream.of("k", "cold").forEach(cluster.origin()::edit);
      cluster.nodes().forEach(node -> read(node, "k"));
    }

    SimNode node(int index) {
      return cluster.node(index);
    }

    void run(long duration) {
      cluster.world().run(duration);
    }

    void read(SimNode node, String key) {
      cluster.world().await(checker.read(node, key));
    }

    /** By its tag, so that its entry stays in Redis. */
    void editByTag(SimNode writer, String key) {
      checker.edit(writer, key, Checker.By.TAG, /* soft= */ false);
    }

    void invalidateOthers(SimNode writer, int count) {
      writer.coherence().invalidate(LongStream.range(100, 100 + count).toArray());
    }

    void cutOff(SimNode node) {
      cluster.bus().filters().add((from, to, message) -> from == node.id() || to == node.id());
    }

    void deafen(SimNode node) {
      cluster
          .bus()
          .filters()
          .add((from, to, message) -> to == node.id() && message instanceof Records);
    }

    void untilNextSync(SimNode node) {
      for (long sent = node.link().syncsSent(); node.link().syncsSent() == sent; ) {
        run(millis(0.5));
      }
    }

    /** Between two syncs of a node, has {@code cold} loaded after records that it has missed. */
    void loadAheadOf(SimNode behind) {
      untilNextSync(behind);
      run(millis(10));
      deafen(behind);
      invalidateOthers(node(0), 2);
      run(millis(10));
      read(node(0), "cold");
    }
  }
}
