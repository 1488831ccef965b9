package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.CacheOptions;
import io.corral.Mode;
import io.corral.impl.coherence.Notice;
import io.corral.impl.coherence.Settings;
import io.corral.impl.mode.ModeTable;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Races that seeds find seldom or never, told step by step. Each ends with an edit that some node
 * has every chance to miss, under the same checks as a seed.
 */
enum Story implements Stories.Told {
  /** A reset's reply is overtaken by records that the node has acked since. */
  LATE_RESET {
    @Override
    public void tell(Stage stage) {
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

  /** The reply to a sync waits out a pause that is longer than the lease. */
  SYNC_REPLY_OUTLASTS_A_PAUSE {
    @Override
    public void tell(Stage stage) {
      SimNode reader = stage.node(1);
      stage.deafen(reader);
      reader.link().lagSyncs(0, millis(100));
      stage.untilNextSync(reader);
      reader.loop().freeze();
      stage.run(millis(10));
      stage.editByTag(stage.node(0), "k");
      stage.run(seconds(3));
      reader.loop().thaw(() -> {});
    }
  },

  /** A node is waited out, and comes back to a log that has lost the record. */
  LAPSED_NODE_MEETS_A_NEW_EPOCH {
    @Override
    public void tell(Stage stage) {
      stage.editBehindTheBackOf(stage.node(1));
      stage.cluster.redis().flush();
      stage.node(1).link().set(SimLink.State.UP);
      stage.run(seconds(1.5));
    }
  },

  /** A node is waited out, and then hears peers that no longer have the record. */
  RIDER_FALLS_OUT_OF_THE_WINDOW {
    @Override
    public void tell(Stage stage) {
      stage.editBehindTheBackOf(stage.node(1));
      stage.invalidateOthers(stage.node(0), 10);
      stage.run(millis(100));
      stage.cluster.bus().filters().clear();
      stage.run(seconds(1));
    }
  },

  /** Two riders go on hearing each other, and not the writer. */
  RIDERS_LOSE_THE_WRITER {
    @Override
    public void tell(Stage stage) {
      Stream.of(1, 2).forEach(rider -> stage.node(rider).link().set(SimLink.State.SILENT));
      stage.run(seconds(3));
      stage.cutOff(stage.node(0));
      stage.editByTag(stage.node(0), "k");
    }
  },

  /** A newcomer writes while Redis hears the riders, who hear neither of them. */
  NEWCOMER_AMONG_DEAF_RIDERS {
    @Override
    public void tell(Stage stage) {
      stage.editByTag(stage.strand(SimLink.State.DEAF), "k");
    }
  },

  /** A newcomer finds Redis empty, while others ride. */
  NEWCOMER_FINDS_REDIS_EMPTY {
    @Override
    public void tell(Stage stage) {
      SimNode newcomer = stage.strand(SimLink.State.SILENT);
      stage.cluster.redis().flush();
      stage.editByTag(newcomer, "k");
    }
  },

  /** A newcomer's invalidation succeeds the moment that the rides must have ended. */
  RIDE_RUNS_OUT {
    @Override
    public void tell(Stage stage) {
      SimNode newcomer = stage.strand(SimLink.State.SILENT);
      stage.run(seconds(56));
      stage.editByTag(newcomer, "k");
    }
  },

  /** A node holds a value stamped past its own position, and then the epoch ends. */
  COPY_AHEAD_OF_A_LOST_EPOCH(Catalog.options(), 100) {
    @Override
    public void tell(Stage stage) {
      stage.loadAheadOf(stage.node(1));
      stage.read(stage.node(1), "cold");
      stage.cluster.redis().evictControl();
      stage.editByTag(stage.node(0), "cold");
    }
  },

  /** The same value is only in Redis when the epoch ends. */
  ENTRY_AHEAD_OF_A_LOST_EPOCH(Catalog.options(), 100) {
    @Override
    public void tell(Stage stage) {
      stage.loadAheadOf(stage.node(1));
      stage.cluster.redis().evictControl();
      stage.editByTag(stage.node(0), "cold");
      stage.run(millis(300));
    }
  },

  /** A writer pauses before it applies its own record, and its vouch serves a warm reset. */
  VOUCH_ENDS_DURING_A_PAUSE {
    @Override
    public void tell(Stage stage) {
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

  /** A writer and its primary pause together, and the append runs long after a failover. */
  APPEND_RUNS_ON_A_DEPOSED_PRIMARY {
    @Override
    public void tell(Stage stage) {
      SimNode writer = stage.node(0);
      writer.link().lagAppends(seconds(62));
      stage.editByTag(writer, "k");
      writer.loop().freeze();
      writer.link().lagAppends(0);
      stage.cluster.promote(stage.cluster.redis().snapshot());
      stage.cluster.nodes().forEach(node -> node.link().dropConnections());
      stage.run(seconds(63));
      writer.loop().thaw(() -> {});
    }
  },

  /** A writer confirms by waiting out two riders, and then says goodbye to them. */
  WRITER_LEAVES_THE_RIDERS {
    @Override
    public void tell(Stage stage) {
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
    public void tell(Stage stage) {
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
    public void tell(Stage stage) {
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
  },
  /** A node that has only loaded rows writes a page, of which another has loaded one. */
  PAGE_IS_WRITTEN_BY_A_NODE_THAT_LOADED_NONE {
    @Override
    public void tell(Stage stage) {
      stage.cluster.origin().pages.putAll(Map.of("page", List.of("k"), "other", List.of("k")));
      stage.read(stage.node(0), "other");
      stage.run(millis(100));
      stage.cluster.world().await(stage.node(1).updatePage("page", "k"));
      stage
          .cluster
          .world()
          .await(stage.checker.edit(stage.node(2), "k", Checker.By.KEY, /* soft= */ false));
      stage.cluster.nodes().forEach(node -> stage.read(node, "page"));
    }
  },

  /** A bypass ends while the nodes ride, and the one that ended it dies before Redis is back. */
  BYPASS_ENDS_WITHOUT_REDIS {
    @Override
    public void tell(Stage stage) {
      stage.cluster.origin().pages.put("page", List.of("k"));
      stage.read(stage.node(1), "page");
      stage.checker.setMode(stage.node(0), SimNode.CACHE, Mode.BYPASS);
      stage.cluster.nodes().forEach(node -> node.link().set(SimLink.State.REFUSED));
      stage.run(seconds(3));
      stage
          .cluster
          .world()
          .await(stage.checker.editAndEndBypass(stage.node(0), "k", ModeTable.ALL_CACHES));
      Stream.of("page", "k").forEach(key -> stage.read(stage.node(1), key));
      stage.node(0).loop().crash();
      stage.cluster.nodes().forEach(node -> node.link().set(SimLink.State.UP));
    }
  },

  /** A read joins a load from before a bypass, between the switch back and its record. */
  LOAD_OUTLASTS_A_BYPASS {
    @Override
    public void tell(Stage stage) {
      stage.cluster.origin().latency = () -> seconds(5);
      stage.node(1).get("cold");
      stage.run(millis(100));
      stage.cluster.origin().latency = () -> millis(5);
      stage.checker.setMode(stage.node(0), SimNode.CACHE, Mode.BYPASS);
      stage.node(0).link().set(SimLink.State.REFUSED);
      stage.run(millis(500));
      stage
          .cluster
          .world()
          .await(stage.checker.editAndEndBypass(stage.node(0), "cold", SimNode.CACHE));
      stage.read(stage.node(1), "cold");
    }
  },

  /** The end of a bypass is outranked, on a node that heard of neither. */
  SWITCH_BACK_MEETS_A_HIGHER_SETTING {
    @Override
    public void tell(Stage stage) {
      SimNode setter = stage.node(0);
      setter.link().set(SimLink.State.REFUSED);
      stage.cutOff(setter);
      stage.checker.setMode(setter, SimNode.CACHE, Mode.BYPASS);
      for (int setting = 0; setting < 3; setting++) {
        stage.checker.setMode(stage.node(1), ModeTable.ALL_CACHES, Mode.NO_ELECTION);
      }
      stage.run(millis(400));
      stage.cluster.bus().filters().clear();
      stage.cluster.world().await(stage.checker.editAndEndBypass(setter, "k", SimNode.CACHE));
    }
  },

  /** A node that invalidates nothing ends a bypass. */
  EARLIER_RELEASE_ENDS_A_BYPASS {
    @Override
    public void tell(Stage stage) {
      stage.checker.setMode(stage.node(0), SimNode.CACHE, Mode.BYPASS);
      stage.run(seconds(1));
      stage.checker.confirm("k", stage.cluster.origin().edit("k"), /* soft= */ false);
      ModeTable normal =
          new ModeTable(Map.of(SimNode.CACHE, new ModeTable.Setting(9, 1, Mode.NORMAL)));
      stage.cluster.nodes().forEach(node -> node.modes().receive(1, normal));
    }
  },

  /** Between a write's commit and its record, the log starts again and takes a later edit. */
  WRITE_SPANS_TWO_EPOCHS {
    @Override
    public void tell(Stage stage) {
      stage.invalidateOthers(stage.node(0), 3);
      stage.run(millis(10));
      stage.writeSlowly(millis(5), seconds(3));
      stage.cluster.redis().evictControl();
      stage.checker.edit(stage.node(1), "k", Checker.By.KEY, /* soft= */ false);
      stage.run(seconds(3));
    }
  },

  /** In the same gap, a later edit comes and leaves the log again. */
  WRITE_OUTLASTS_THE_WINDOW {
    @Override
    public void tell(Stage stage) {
      stage.writeSlowly(millis(5), seconds(3));
      stage
          .cluster
          .world()
          .await(stage.checker.edit(stage.node(1), "k", Checker.By.KEY, /* soft= */ false));
      stage.invalidateOthers(stage.node(0), 200);
      stage.run(seconds(3));
    }
  },

  /** A write commits when its node has long stopped expecting it. */
  WRITE_COMMITS_MINUTES_LATE(Catalog.options().setLoadTimeout(Duration.ofMillis(100))) {
    @Override
    public void tell(Stage stage) {
      stage.writeSlowly(seconds(200), millis(5));
      stage.run(seconds(200));
      stage.checker.confirm("k", 2, /* soft= */ false);
    }
  },

  /** A write commits after its timeout, and its answer is lost. */
  ANSWER_TO_A_LATE_WRITE_IS_LOST(Catalog.options().setLoadTimeout(Duration.ofMillis(100))) {
    @Override
    public void tell(Stage stage) {
      stage.writeSlowly(seconds(5), seconds(1000));
      stage.run(seconds(10));
      stage.checker.confirm("k", 2, /* soft= */ false);
    }
  },

  /** A write is queued, and its node dies before it has invalidated the key. */
  QUEUED_WRITE_LOSES_ITS_NODE(Database.behind()) {
    @Override
    public void tell(Stage stage) {
      stage.node(0).put("k");
      stage.node(0).loop().crash();
      stage.run(seconds(5));
      stage.checker.checkDrained();
    }
  },
  /** A drainer freezes, and its call lands after another node has delivered a later write. */
  CALL_OF_A_FROZEN_DRAINER_LANDS_LATE(Database.behind()) {
    @Override
    public void tell(Stage stage) {
      stage.cluster.origin().latency = () -> seconds(8);
      stage.node(0).put("k");
      stage.run(millis(300));
      stage.cluster.origin().latency = () -> millis(5);
      stage.cluster.nodes().stream()
          .filter(node -> !node.writes().isIdle())
          .forEach(node -> node.loop().freeze());
      stage.checker.edit(stage.cluster.running().get(0), "k");
      stage.run(seconds(9));
    }
  },
  /** The origin fails a key's first write for a while, and would take its second. */
  FIRST_WRITE_KEEPS_FAILING(Database.behind()) {
    @Override
    public void tell(Stage stage) {
      stage.cluster.writes().fails = change -> SimWrites.versionOf(change.content()) == 2;
      stage.node(0).put("k");
      stage.node(0).put("k");
      stage.run(seconds(3));
      stage.cluster.writes().fails = change -> false;
      stage.run(seconds(6));
      stage.checker.checkDrained();
    }
  },
  /** A write leaves the queue long after its invalidation, and before the replica has it. */
  LATE_DELIVERY_TO_A_LAGGING_REPLICA(Database.behind().setReplicaLag(Duration.ofSeconds(1))) {
    @Override
    public void tell(Stage stage) {
      stage.cluster.origin().replicaLag = millis(800);
      stage.cluster.writes().fails = change -> true;
      stage.cluster.world().await(stage.checker.edit(stage.node(0), "k"));
      stage.run(millis(100));
      stage.node(0).invalidate("k");
      stage.run(seconds(2));
      stage.cluster.writes().fails = change -> false;
      for (int i = 0; i < 1000 && stage.cluster.writes().state().writes() > 0; i++) {
        stage.run(millis(10));
      }
    }
  };

  @SuppressWarnings("ImmutableEnumChecker") // Nobody changes them.
  private final CacheOptions options;

  private final int logWindow;

  Story() {
    this(Catalog.options());
  }

  Story(CacheOptions options) {
    this(options, 4);
  }

  Story(CacheOptions options, int logWindow) {
    this.logWindow = logWindow;
    this.options = options;
  }

  @Override
  public Stage stage() {
    return new Stage(
        SimCluster.settled(3, new Settings(seconds(2), logWindow, seconds(60)), 0, options));
  }
}
