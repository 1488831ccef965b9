package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.impl.coherence.Notice;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Settings;
import io.corral.testing.Catalog;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Stories of nodes that have no option set: moving addresses, lost logs and mixed setups. */
enum DefaultsStory implements Stories.Told {
  /** The nodes stay on their old connections, and a newcomer finds the empty server at once. */
  NEWCOMER_BEATS_THE_OLD_NODES_TO_AN_EMPTY_SERVER {
    @Override
    public void tell(Stage stage) {
      editBesideANewcomer(stage, millis(300));
    }
  },

  /** The same, when those connections have long ceased to prove anything. */
  OLD_CONNECTIONS_OUTLIVE_THE_ADDRESS {
    @Override
    public void tell(Stage stage) {
      editBesideANewcomer(stage, seconds(4));
    }
  },

  /** Old DNS keeps every node on the deposed primary, and only a newcomer finds the replica. */
  NEWCOMER_FINDS_THE_PROMOTED_REPLICA {
    @Override
    public void tell(Stage stage) {
      stage.moveAddress(stage.cluster.redis().snapshot(), seconds(15), 0, 1, 2);
      SimNode newcomer = stage.joinUnheard(USUAL);
      stage.run(seconds(5));
      stage.read(newcomer, "k");
      stage.editByTag(stage.node(0), "k");
    }
  },

  /** One node finds an empty server, and nothing but its memory tells of the others. */
  ONE_NODE_FINDS_THE_EMPTY_SERVER {
    @Override
    public void tell(Stage stage) {
      stage.cutOff(stage.node(0));
      stage.moveAddress(SimRedis.Snapshot.EMPTY, seconds(15), 1, 2);
      stage.run(seconds(5));
      stage.read(stage.node(0), "k");
      stage.editByTag(stage.node(1), "k");
    }
  },

  /** The new primary hears a node that never hears it, and that goes back to the old one. */
  ARRIVAL_IS_NEVER_ANSWERED {
    @Override
    public void tell(Stage stage) {
      SimLink link = stage.node(2).link();
      SimRedis old = stage.moveAddress(stage.cluster.redis().snapshot(), 0);
      stage.cutOff(stage.node(2));
      link.set(SimLink.State.DEAF);
      link.dropConnections();
      stage.run(millis(800));
      link.set(SimLink.State.UP);
      link.dropConnections();
      link.misdirect(old, seconds(15), 1);
      stage.run(seconds(3));
      stage.editByTag(stage.node(0), "k");
    }
  },

  /** After every node has come along, DNS leads one back. */
  ADDRESS_LEADS_A_NODE_BACK {
    @Override
    public void tell(Stage stage) {
      SimRedis old = stage.moveAddress(stage.cluster.redis().snapshot(), 0);
      stage.run(seconds(7));
      stage.editByTag(stage.node(0), "k");
      stage.node(1).link().misdirect(old, seconds(15), 1);
    }
  },

  /** The same for a node that has started since, and hears no other. */
  ADDRESS_LEADS_A_NEWCOMER_BACK {
    @Override
    public void tell(Stage stage) {
      SimRedis old = stage.moveAddress(SimRedis.Snapshot.EMPTY, 0);
      stage.run(seconds(7));
      stage.editByTag(stage.node(0), "k");
      SimNode newcomer = stage.joinUnheard(USUAL);
      stage.run(seconds(1));
      newcomer.link().misdirect(old, seconds(15), 1);
      // A read without a lease would load the key, and replace the old entry.
      stage.run(seconds(3));
    }
  },

  /** A move is undone, and a node starts on the old primary, which the others refuse. */
  NEWCOMER_STARTS_AFTER_A_MOVE_BACK {
    @Override
    public void tell(Stage stage) {
      SimRedis old = stage.moveAddress(SimRedis.Snapshot.EMPTY, 0);
      stage.run(seconds(7));
      stage.editByTag(stage.node(0), "k");
      stage.run(seconds(1));
      stage.cluster.moveAddressTo(old);
      stage.run(seconds(2));
      stage.joinUnheard(USUAL);
    }
  },

  /** One node's DNS never changes, and its peers tell it so. */
  ONE_NODE_NEVER_COMES_ALONG {
    @Override
    public void tell(Stage stage) {
      stage.moveAddress(stage.cluster.redis().snapshot(), seconds(1000), 2);
      stage.run(seconds(60));
      stage.read(stage.node(2), "k");
      stage.editByTag(stage.node(0), "k");
    }
  },

  /** That node is the one that invalidates. */
  NODE_THAT_NEVER_COMES_ALONG_WRITES {
    @Override
    public void tell(Stage stage) {
      stage.moveAddress(stage.cluster.redis().snapshot(), seconds(1000), 2);
      stage.run(seconds(60));
      stage.cluster.bus().filters().add((from, to, message) -> from == stage.node(2).id());
      stage.editByTag(stage.node(2), "k");
    }
  },

  /** A node sleeps through a move and a move back, and wakes to its own server, emptied. */
  SLEEPER_MISTAKES_A_MOVE_FOR_A_FLUSH {
    @Override
    public void tell(Stage stage) {
      SimNode sleeper = stage.node(2);
      sleeper.loop().freeze();
      stage.cutOff(sleeper);
      SimRedis old = stage.moveAddress(SimRedis.Snapshot.EMPTY, 0);
      stage.run(seconds(30));
      old.flush();
      Stream.of(0, 1).forEach(node -> stage.node(node).link().failDials(true));
      stage.cluster.moveAddressTo(old);
      sleeper.loop().thaw(() -> {});
      stage.run(millis(400));
      stage.read(sleeper, "k");
      stage.editByTag(stage.node(0), "k");
    }
  },

  RESTART_FROM_A_SNAPSHOT {
    @Override
    public void tell(Stage stage) {
      loseAnEditAndAllWhoKnow(stage, stage.cluster.redis()::startFrom);
    }
  },

  PRIMARY_OF_A_CLUSTER_IS_DEMOTED_AND_PROMOTED {
    @Override
    public void tell(Stage stage) {
      loseAnEditAndAllWhoKnow(
          stage, before -> stage.cluster.redis().demoteAndPromote(before, /* byCommand= */ false));
    }
  },

  BACKUP_HIDES_A_PROMOTION {
    @Override
    public void tell(Stage stage) {
      loseAnEditAndAllWhoKnow(
          stage,
          before -> {
            stage.cluster.redis().demoteAndPromote(before, /* byCommand= */ true);
            stage.cluster.redis().backUp();
          });
    }
  },

  SERVER_WITHOUT_INFO_FAILS_OVER_AT_ONCE(/* tellsWhoItIs= */ false) {
    @Override
    public void tell(Stage stage) {
      loseAnEditAndAllWhoKnow(stage, stage.cluster::promote);
    }
  },

  SERVER_WITHOUT_INFO_RESTARTS(/* tellsWhoItIs= */ false) {
    @Override
    public void tell(Stage stage) {
      loseAnEditAndAllWhoKnow(
          stage,
          before -> {
            stage.run(seconds(1));
            stage.cluster.redis().startFrom(before);
          });
    }
  },

  /** Three of seven members would like to ride, and the other four find Redis empty. */
  MINORITY_IS_CUT_OFF {
    @Override
    public void tell(Stage stage) {
      stage.cluster.listMembers(7, /* onOneMachine= */ false);
      stage.run(seconds(1));
      editFromAnEmptyRedis(stage, USUAL, 0);
      Stream.of(5, 6, 7).forEach(address -> stage.joinUnheard(USUAL));
    }
  },

  ONE_NEWCOMER_FINDS_REDIS_EMPTY {
    @Override
    public void tell(Stage stage) {
      editFromAnEmptyRedis(stage, USUAL, 0);
    }
  },

  /** The roster lists the witnesses, but none of them has heard of the newcomer. */
  NEWCOMER_FINDS_ONLY_THE_WITNESSES_NAMES {
    @Override
    public void tell(Stage stage) {
      stage.editByTag(stage.strand(SimLink.State.SILENT), "k");
    }
  },

  /** The members' name has dropped the riders, and has only the node that replaces them. */
  NAME_DROPS_THE_RIDERS {
    @Override
    public void tell(Stage stage) {
      stage.cluster.nameMembers(1L, 2L, 3L);
      stage.run(seconds(62));
      SimNode newcomer = stage.strand(SimLink.State.SILENT);
      stage.cluster.nameMembers(4L);
      stage.editByTag(newcomer, "k");
    }
  },

  /** The only listed member leaves a rider, and comes back to an empty Redis. */
  WITNESS_LEAVES_A_RIDER {
    @Override
    public void tell(Stage stage) {
      stage.cluster.listMembers(1, /* onOneMachine= */ false);
      stage.run(seconds(62));
      stage.node(1).link().set(SimLink.State.SILENT);
      stage.node(0).stop();
      stage.run(seconds(1));
      editFromAnEmptyRedis(stage, USUAL, 0);
    }
  },

  /** A job with no cluster runs twice, and Redis loses its memory of the first time. */
  LONE_JOB_RUNS_AGAIN {
    @Override
    public void tell(Stage stage) {
      SimSetup job = new SimSetup(new Settings(seconds(2), 4, 0, true), Overlap.OF_AN_ADDRESS);
      runBriefly(stage, job);
      stage.cluster.redis().flush();
      stage.run(seconds(70));
      editFromAnEmptyRedis(stage, job, 0);
    }
  },

  NODE_WITH_A_SHORTER_RIDE_COMES_BACK {
    @Override
    public void tell(Stage stage) {
      SimSetup brief = new SimSetup(new Settings(seconds(2), 4, seconds(5)), Overlap.of(0));
      runBriefly(stage, brief);
      editFromAnEmptyRedis(stage, brief, seconds(2));
    }
  },

  NODE_WITH_A_SHORTER_LEASE_COMES_BACK {
    @Override
    public void tell(Stage stage) {
      runBriefly(stage, HASTY);
      editFromAnEmptyRedis(stage, HASTY, 0);
    }
  },

  /** It joins behind the riders' backs, and only it has seen what they may hold. */
  NODE_THAT_DOES_NOT_RIDE_BEGINS_THE_NEXT_EPOCH {
    @Override
    public void tell(Stage stage) {
      SimNode newcomer = stage.strand(SimLink.State.SILENT, HASTY);
      stage.run(millis(500));
      stage.cluster.redis().flush();
      stage.editByTag(newcomer, "k");
    }
  },

  /** A rider takes the vouch of a node whose shorter lease it has not heard of. */
  NODE_WITH_A_SHORTER_LEASE_VOUCHES {
    @Override
    public void tell(Stage stage) {
      stage.node(0).link().set(SimLink.State.SILENT);
      SimNode newcomer = stage.cluster.join(HASTY, 1);
      stage.run(seconds(5));
      stage.cutOff(newcomer);
      stage.cluster.bus().filters().add((from, to, message) -> to == stage.node(0).id());
      stage.editByTag(newcomer, "k");
    }
  },

  FIRST_RELEASE_JOINS_BEHIND_THE_RIDERS_BACKS {
    @Override
    public void tell(Stage stage) {
      stage.cluster.nodes().forEach(node -> node.link().set(SimLink.State.SILENT));
      stage.run(seconds(3));
      stage.editByTag(stage.joinUnheard(USUAL.asReleased()), "k");
    }
  },

  FIRST_RELEASE_COMES_BACK {
    @Override
    public void tell(Stage stage) {
      runBriefly(stage, USUAL.asReleased());
      editFromAnEmptyRedis(stage, USUAL.asReleased(), 0);
    }
  },

  RECORD_IS_ONLY_IN_THE_ARCHIVE {
    @Override
    public void tell(Stage stage) {
      editAndFlood(stage, stage.node(0), 10);
    }
  },

  RECORD_OVERFLOWS_ITS_BUCKET {
    @Override
    public void tell(Stage stage) {
      editAndFlood(stage, stage.node(0), 100);
    }
  },

  FIRST_RELEASE_TRIMS_A_RECORD {
    @Override
    public void tell(Stage stage) {
      SimNode released = stage.cluster.join(USUAL.asReleased(), 1);
      stage.run(seconds(3));
      editAndFlood(stage, released, 10);
      released.stop();
      stage.flood(stage.node(0), 1);
    }
  },

  SOFT_RECORD_IS_ONLY_IN_THE_ARCHIVE {
    @Override
    public void tell(Stage stage) {
      stage
          .cluster
          .world()
          .await(stage.checker.edit(stage.node(0), "k", Checker.By.TAG, /* soft= */ true));
      stage.flood(stage.node(0), 10);
    }
  },

  /** A written page does not say what it shows, and the record of its row leaves the log. */
  PART_OF_A_WRITTEN_PAGE_IS_ONLY_IN_THE_ARCHIVE {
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
      stage.flood(stage.node(0), 10);
      // The archive then reaches past the reader's position.
      stage.untilNextSync(stage.node(2));
      stage.run(millis(10));
      stage.deafen(stage.node(2));
      stage.invalidateOthers(stage.node(0), 3);
      stage.run(millis(10));
      stage.read(stage.node(2), "page");
    }
  },

  NEWCOMER_READS_WHAT_ONLY_ITS_PEERS_HOLD {
    @Override
    public void tell(Stage stage) {
      stage.cluster.redis().flush();
      stage.run(seconds(5));
      SimNode newcomer = stage.cluster.join(1);
      stage.cluster.world().await(newcomer.ready());
      stage.read(newcomer, "k");
      require(
          stage.cluster.origin().loads("k") == 1, "Once: a key that peers hold was loaded again");
    }
  },

  REDIS_IS_SLOW_TO_DELIVER_ENTRIES {
    @Override
    public void tell(Stage stage) {
      stage.node(0).link().lagEntries(millis(950));
      long start = stage.cluster.world().now();
      stage.read(stage.node(0), "cold");
      require(
          stage.cluster.world().now() - start < millis(900), "Up: a read waited for a slow Redis");
    }
  },

  /** The peer that was told reads the key before it has logged the invalidation. */
  WRITER_TELLS_A_PEER_AND_DIES {
    @Override
    public void tell(Stage stage) {
      stage.node(2).loop().crash();
      tellOnePeerAndDie(stage);
      stage.checker.confirm("k", 2, /* soft= */ false);
    }
  },

  /** A third node, which was not told, reads it a moment later. */
  WRITER_TELLS_ONLY_ONE_PEER_AND_DIES {
    @Override
    public void tell(Stage stage) {
      tellOnePeerAndDie(stage);
      stage.run(seconds(1));
      stage.checker.confirm("k", 2, /* soft= */ false);
    }
  };

  private static final SimSetup USUAL =
      new SimSetup(new Settings(seconds(2), 4, seconds(40), true), Overlap.OF_AN_ADDRESS);
  private static final SimSetup HASTY =
      new SimSetup(new Settings(millis(500), 4, 0), Overlap.of(0));

  private final boolean tellsWhoItIs;

  DefaultsStory() {
    this(true);
  }

  DefaultsStory(boolean tellsWhoItIs) {
    this.tellsWhoItIs = tellsWhoItIs;
  }

  @Override
  public Stage stage() {
    return new Stage(SimCluster.settled(3, USUAL, Catalog.options(), tellsWhoItIs));
  }

  private static void require(boolean kept, String brokenPromise) {
    if (!kept) {
      throw new AssertionError(brokenPromise);
    }
  }

  private static void editBesideANewcomer(Stage stage, long later) {
    stage.cluster.nodes().forEach(node -> node.link().failDials(true));
    stage.moveAddress(SimRedis.Snapshot.EMPTY, 0);
    SimNode newcomer = stage.joinUnheard(USUAL);
    stage.run(later);
    stage.read(newcomer, "k");
    stage.editByTag(stage.node(0), "k");
  }

  /** Nothing but the server's own word can then tell a newcomer that the log has gone back. */
  private static void loseAnEditAndAllWhoKnow(Stage stage, Consumer<SimRedis.Snapshot> goBack) {
    SimRedis.Snapshot before = stage.cluster.redis().snapshot();
    stage.cluster.world().await(stage.editByTag(stage.node(0), "k"));
    stage.cluster.nodes().forEach(node -> node.loop().crash());
    goBack.accept(before);
    stage.cluster.join(1);
  }

  private static void runBriefly(Stage stage, SimSetup setup) {
    SimNode node = stage.cluster.join(setup, 1);
    stage.run(seconds(3));
    node.stop();
    stage.run(seconds(1));
  }

  private static void editFromAnEmptyRedis(Stage stage, SimSetup setup, long later) {
    SimNode newcomer = stage.strand(SimLink.State.SILENT, setup);
    stage.cluster.redis().flush();
    stage.run(later + millis(10));
    stage.editByTag(newcomer, "k");
  }

  private static void editAndFlood(Stage stage, SimNode writer, int others) {
    stage.cluster.world().await(stage.editByTag(writer, "k"));
    stage.flood(writer, others);
  }

  private static void tellOnePeerAndDie(Stage stage) {
    long untold = stage.node(2).id();
    stage
        .cluster
        .bus()
        .filters()
        .add((from, to, message) -> to == untold && message instanceof Notice.Drop);
    stage.untilNextSync(stage.node(1));
    stage.cluster.nodes().forEach(node -> node.link().set(SimLink.State.REFUSED));
    stage.editByTag(stage.node(0), "k");
    stage.run(millis(20));
    stage.node(0).loop().crash();
    stage.cluster.nodes().forEach(node -> node.link().set(SimLink.State.UP));
  }
}
