package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static io.vertx.core.Future.failedFuture;

import io.corral.Invalidation;
import io.corral.impl.changes.OwnStream;
import io.corral.impl.coherence.Scopes;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A database's changes, and the slot through which one node at a time reads them. */
public final class SimStream {
  public static final String NAME = "shop";
  public static final long MAX_LAG = seconds(5);
  private static final long POLL = millis(200);
  private static final long SILENCE_THAT_FREES_THE_SLOT = seconds(3);

  private final SimCluster cluster;
  private final World world;
  private final List<String> commits = new ArrayList<>();
  private int confirmed;
  private Reader holder;
  private long heardFromHolderAt;

  /** Whether nobody can reach the slot. */
  public boolean down;

  /** Make it before any node joins. Values name their rows, in the tags of the table {@code t}. */
  public SimStream(SimCluster cluster) {
    this.cluster = cluster;
    this.world = cluster.world();
    cluster.useStreams();
  }

  public static String tagOf(String key) {
    return "t:id=" + key;
  }

  /** Commits an edit, with no invalidation, and returns the row's new version. */
  public int commit(String key) {
    commits.add(key);
    return cluster.origin().edit(key);
  }

  /** Lets the node read the stream when its turn comes. It follows these parts. */
  public void runOn(SimNode node, long... parts) {
    new Reader(node, parts).poll();
  }

  public boolean isReadBy(SimNode node) {
    return holder != null && holder.node == node;
  }

  private final class Reader {
    final SimNode node;
    final OwnStream own;
    final List<Promise<Void>> barriers = new ArrayList<>();

    Reader(SimNode node, long[] parts) {
      this.node = node;
      long[] scopes = Scopes.of(new Invalidation().tag("t:*"), Map.of(), Scopes.UNKNOWN_ROWS);
      this.own = new OwnStream(NAME, MAX_LAG, scopes, parts, this::barrier);
      node.streams().add(own);
    }

    Future<Void> barrier() {
      if (holder != this) {
        return failedFuture("not the reader");
      }
      Promise<Void> passed = Promise.promise();
      barriers.add(passed);
      return passed.future();
    }

    void poll() {
      Future<?> step = down ? failedFuture("down") : holder == this ? read() : takeOver();
      step.onComplete(
          ended -> {
            if (ended.failed() && holder == this) {
              holder = null;
            }
            if (node.isAlive()) {
              node.loop().schedule(POLL, this::poll);
            }
          });
    }

    Future<?> takeOver() {
      return !isFree()
          ? failedFuture("taken")
          : node.streams()
              .checkpoint(NAME)
              .onSuccess(
                  able -> {
                    if (isFree()) {
                      world.note("%s takes the slot", node);
                      holder = this;
                      heardFromHolderAt = world.now();
                    }
                  });
    }

    boolean isFree() {
      return holder == null || world.now() - heardFromHolderAt > SILENCE_THAT_FREES_THE_SLOT;
    }

    Future<?> read() {
      heardFromHolderAt = world.now();
      long markedAt = node.loop().now();
      int upTo = commits.size();
      List<Promise<Void>> passing = List.copyOf(barriers);
      barriers.clear();
      Invalidation rows = new Invalidation();
      commits.subList(confirmed, upTo).forEach(key -> rows.tag(tagOf(key)));
      Future<Void> invalidated =
          rows.size() == 0 ? Future.succeededFuture() : node.invalidate(rows, Scopes.UNKNOWN_ROWS);
      return invalidated
          .andThen(ended -> passing.forEach(barrier -> barrier.handle(ended)))
          .compose(done -> node.streams().report(own, markedAt, "at " + upTo))
          .onSuccess(reported -> confirmed = Math.max(confirmed, upTo));
    }
  }
}
