package io.corral.impl.election;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Peers;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds loads that wait for each other through nested reads. A load that is waiting follows the
 * chain of what it waits for, across nodes by a {@link Probe}. If that leads back to itself, it
 * fails the read where the chain began.
 */
public final class Cycles implements Peers.Receiver<Probe, Void> {
  /** How deep reads may nest. */
  public static final int MOST_DEPTH = 256;

  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(1);
  private static final int KEYS_NAMED = 6;

  private final Loop loop;
  private final Election election;
  private final Peers<Probe, Void> peers;
  private final Map<CacheKey, List<Waiter>> waiters = new HashMap<>();

  public Cycles(Loop loop, Election election, Peers<Probe, Void> peers) {
    this.loop = loop;
    this.election = election;
    this.peers = peers;
  }

  /** How many keys have a load that is waiting. */
  public int size() {
    return waiters.size();
  }

  @Override
  public Future<Void> receive(long sender, Probe probe) {
    Set<Waiter> visited = new HashSet<>();
    probe.next().forEach(key -> expand(probe.path(), key, visited));
    return succeededFuture();
  }

  /** Follows the waits of a key's loads on this node. A walk visits each load once. */
  private void expand(List<CacheKey> before, CacheKey key, Set<Waiter> visited) {
    for (Waiter waiter : List.copyOf(waiters.getOrDefault(key, List.of()))) {
      if (waiter.keys.contains(before.get(0))) {
        waiter.abort(append(before, key));
      } else if (before.size() < MOST_DEPTH && visited.add(waiter)) {
        follow(append(before, key), waiter.waits, visited);
      }
    }
  }

  private void follow(List<CacheKey> path, Collection<ChildRead> waits, Set<Waiter> visited) {
    List<CacheKey> children = waits.stream().map(ChildRead::child).toList();
    Map<Long, List<CacheKey>> byLeader =
        children.stream().collect(Collectors.groupingBy(election::followed));
    byLeader.remove(Ballot.NOBODY);
    byLeader.forEach((leader, keys) -> peers.tell(leader, new Probe(path, keys)));
    children.forEach(child -> expand(path, child, visited));
  }

  private static List<CacheKey> append(List<CacheKey> path, CacheKey key) {
    return Stream.concat(path.stream(), Stream.of(key)).toList();
  }

  private static String describe(List<CacheKey> path) {
    List<String> names = new ArrayList<>();
    path.forEach(key -> names.add(key.cache() + " " + Text.quote(key.key())));
    if (names.size() > KEYS_NAMED) {
      names.subList(KEYS_NAMED - 2, names.size() - 2).clear();
      names.add(KEYS_NAMED - 2, "...");
    }
    return String.join(" -> ", names);
  }

  private record ChildRead(CacheKey parent, CacheKey child, Promise<?> read) {}

  /** One call of a loader, which holds up all of its keys while it waits. */
  public final class Waiter {
    private final Set<CacheKey> keys;
    private final Set<ChildRead> waits = new LinkedHashSet<>();
    private Loop.Timer timer = Loop.Timer.NONE;

    private boolean aborted;

    public Waiter(Set<CacheKey> keys) {
      this.keys = keys;
    }

    /**
     * Notes that the load of {@code parent} waits for a read, and fails that if it never can end.
     */
    public void add(CacheKey parent, CacheKey child, Promise<?> read) {
      if (waits.isEmpty()) {
        keys.forEach(key -> waiters.computeIfAbsent(key, absent -> new ArrayList<>(1)).add(this));
      }
      // After this turn of the loop, in which a getAll adds all of its keys.
      timer.cancel();
      timer = loop.schedule(0, () -> probe(FIRST_PAUSE));
      ChildRead wait = new ChildRead(parent, child, read);
      waits.add(wait);
      read.future().onComplete(ended -> remove(wait));
    }

    /** Whether one of its reads was failed to break a cycle. */
    public boolean hasAborted() {
      return aborted;
    }

    private void remove(ChildRead wait) {
      waits.remove(wait);
      if (waits.isEmpty()) {
        timer.cancel();
        keys.forEach(
            key ->
                waiters.computeIfPresent(
                    key, (same, all) -> all.remove(this) && all.isEmpty() ? null : all));
      }
    }

    /** Again and again: the last link of a cycle may be an election that is still under way. */
    private void probe(long pause) {
      timer = loop.schedule(pause, () -> probe(Math.min(2 * pause, LONGEST_PAUSE)));
      Set<Waiter> visited = new HashSet<>();
      waits.stream()
          .collect(
              Collectors.groupingBy(ChildRead::parent, LinkedHashMap::new, Collectors.toList()))
          .forEach((parent, ofParent) -> follow(List.of(parent), ofParent, visited));
    }

    private void abort(List<CacheKey> cycle) {
      // A batch goes on key by key, so none of its reads is worth waiting for.
      boolean all = keys.size() > 1;
      String kind =
          cycle.get(0).equals(cycle.get(cycle.size() - 1))
              ? "cycle: "
              : "cycle through one batch: ";
      for (ChildRead wait : List.copyOf(waits)) {
        if (all || wait.child.equals(cycle.get(1))) {
          aborted = true;
          wait.read.tryFail(
              new CorralException(
                  ErrorCode.LOAD_FAILED,
                  "loads wait for each other in a " + kind + describe(cycle)));
        }
      }
    }
  }
}
