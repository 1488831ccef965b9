package io.corral.impl.bus;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Peers;
import io.corral.impl.coherence.Roster;
import io.vertx.core.Future;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;

/**
 * Notices invalidations of a cache that no node declares. They are carried out all the same, but
 * the name is probably mistyped, and then the intended cache stays old. Call it on the loop.
 */
public final class CacheDirectory {
  private static final Logger LOG = System.getLogger(CacheDirectory.class.getName());
  private static final int MOST_NAMES = 1000;

  /** Asks a node whether it declares a cache. */
  record Declares(String cache) {}

  private final Roster roster;
  private final Peers<Declares, Boolean> peers;
  private final Predicate<String> declaredHere;
  private final Set<String> declaredElsewhere = new HashSet<>();
  private final Set<String> reported = new HashSet<>();
  private final LongAdder undeclared = new LongAdder();
  private int asking;

  public CacheDirectory(NodeBus bus, Roster roster, Predicate<String> declaredHere) {
    this.roster = roster;
    this.peers = bus.peers(Boolean.class);
    this.declaredHere = declaredHere;
    bus.route(Declares.class, (sender, ask) -> succeededFuture(declaredHere.test(ask.cache)));
  }

  /** How many invalidations named a cache that no node declares. */
  public LongAdder undeclared() {
    return undeclared;
  }

  public void check(String cache) {
    if (declaredHere.test(cache) || declaredElsewhere.contains(cache) || asking >= MOST_NAMES) {
      return;
    }
    asking++;
    List<Future<Boolean>> answers =
        roster.others().stream().map(node -> peers.ask(node, new Declares(cache))).toList();
    Future.join(answers)
        .onComplete(
            all -> {
              asking--;
              if (answers.stream().anyMatch(answer -> answer.succeeded() && answer.result())) {
                remember(declaredElsewhere, cache);
              } else if (all.succeeded()) {
                report(cache);
              }
            });
  }

  private void report(String cache) {
    undeclared.increment();
    if (remember(reported, cache)) {
      LOG.log(
          Level.WARNING, "Invalidated cache " + cache + ", which no node declares; check the name");
    }
  }

  private static boolean remember(Set<String> names, String name) {
    return names.size() < MOST_NAMES && names.add(name);
  }
}
