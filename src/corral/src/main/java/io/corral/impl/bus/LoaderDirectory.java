package io.corral.impl.bus;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Peers;
import io.corral.impl.coherence.Roster;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the nodes that can load a cache. It remembers only those that it has found, so a new loader
 * is used at once, and made-up names take no memory. Call it on the loop.
 */
final class LoaderDirectory {
  /** After this it asks again, so that nodes which have joined get their share. */
  private static final long REMEMBERED = SECONDS.toNanos(5);

  /** A node that declares the cache. One with no loader has what its callers' loaders stored. */
  record Runner(long node, boolean loads) {}

  private final Loop loop;
  private final Roster roster;
  private final Peers<Dispatch, Receipt> peers;
  private final Map<Dispatch.Survey, Set<Long>> loaders = new HashMap<>();

  LoaderDirectory(Loop loop, Roster roster, Peers<Dispatch, Receipt> peers) {
    this.loop = loop;
    this.roster = roster;
    this.peers = peers;
  }

  /**
   * Returns a node that has not been tried, or null. It never fails.
   *
   * @param hash of a key, which so keeps going to the node that has a copy of it
   */
  Future<@Nullable Runner> find(Dispatch.Survey wanted, int hash, Set<Runner> tried) {
    List<Runner> known =
        loaders.getOrDefault(wanted, Set.of()).stream()
            .filter(roster.others()::contains)
            .map(node -> new Runner(node, true))
            .filter(runner -> !tried.contains(runner))
            .toList();
    return known.isEmpty()
        ? survey(wanted, tried)
        : succeededFuture(known.get(Math.floorMod(hash, known.size())));
  }

  /** The node has declined an errand, or has not answered. */
  void forget(Dispatch.Survey wanted, long node) {
    Set<Long> known = loaders.get(wanted);
    if (known != null) {
      known.remove(node);
    }
  }

  /** The first node that can load ends the wait, so a frozen one delays nobody then. */
  private Future<@Nullable Runner> survey(Dispatch.Survey wanted, Set<Runner> tried) {
    Promise<@Nullable Runner> found = Promise.promise();
    List<Runner> withoutLoader = new ArrayList<>();
    List<Future<Receipt>> answers = new ArrayList<>();
    for (long node : roster.others()) {
      answers.add(
          loop.within(Forwarder.SILENCE, peers.ask(node, wanted))
              .andThen(
                  answer -> {
                    if (answer.result() instanceof Receipt.Ability can && can.declares()) {
                      Runner runner = new Runner(node, can.loads());
                      if (tried.contains(runner)) {
                        return;
                      }
                      if (can.loads()) {
                        remember(wanted, node);
                        found.tryComplete(runner);
                      } else if (wanted.version() == Errand.ANY_VERSION) {
                        withoutLoader.add(runner);
                      }
                    }
                  }));
    }
    Future.join(answers)
        .onComplete(
            all -> found.tryComplete(withoutLoader.isEmpty() ? null : withoutLoader.get(0)));
    return found.future();
  }

  private void remember(Dispatch.Survey wanted, long node) {
    if (!loaders.containsKey(wanted)) {
      loop.schedule(REMEMBERED, () -> loaders.remove(wanted));
    }
    loaders.computeIfAbsent(wanted, absent -> new TreeSet<>()).add(node);
  }
}
