package io.corral.cluster.history;

import io.corral.Source;
import io.corral.WriteMode;
import io.corral.cluster.history.Event.Arrival;
import io.corral.cluster.history.Event.Barrier;
import io.corral.cluster.history.Event.Change;
import io.corral.cluster.history.Event.Commit;
import io.corral.cluster.history.Event.Disturbance;
import io.corral.cluster.history.Event.Fate;
import io.corral.cluster.history.Event.Load;
import io.corral.cluster.history.Event.Lookup;
import io.corral.cluster.history.Event.Read;
import io.corral.cluster.history.Event.Receipt;
import io.corral.cluster.history.Event.Write;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The events of a run in the order in which they began, and the figures that they give. */
public record History(List<Event> events) {
  public History {
    events = events.stream().sorted(Comparator.comparingLong(Event::began)).toList();
  }

  /**
   * What the journals in a directory have so far. They are read one after another, so it leaves out
   * any later effect of a write, whose offer may be in a journal that it has already read.
   */
  public static History soFar(Path directory) {
    long now = System.nanoTime();
    return new History(
        Journal.readAll(directory).stream()
            .filter(event -> !(event instanceof Arrival arrival && arrival.began() > now))
            .filter(event -> !(event instanceof Lookup lookup && lookup.ended() > now))
            .filter(event -> !(event instanceof Receipt receipt && receipt.ended() > now))
            .toList());
  }

  public <E extends Event> Stream<E> all(Class<E> kind) {
    return events.stream().filter(kind::isInstance).map(kind::cast);
  }

  public Stream<Read> localHits() {
    return all(Read.class).filter(read -> read.source() == Source.LOCAL);
  }

  public Stream<Write> confirmed() {
    return all(Write.class).filter(Write::confirmed);
  }

  public Stream<Receipt> accepted(WriteMode mode) {
    return all(Receipt.class).filter(one -> one.mode() == mode && one.fate() == Fate.ACCEPTED);
  }

  public Stream<Lookup> lookups(WriteMode mode) {
    return all(Lookup.class).filter(one -> one.mode() == mode);
  }

  public Stream<Commit> relayed() {
    return all(Commit.class).filter(Commit::confirmed);
  }

  /** The reads of keys that are edited in PostgreSQL. */
  public Stream<Read> readsOfCommits() {
    Set<String> keys = all(Commit.class).map(Commit::key).collect(Collectors.toSet());
    return all(Read.class).filter(read -> keys.contains(read.key()));
  }

  public Stream<Barrier> passed() {
    return all(Barrier.class).filter(Barrier::passed);
  }

  /**
   * Each change as a write, confirmed by the first barrier to pass of those that began after it.
   */
  public List<Write> changesBehindBarriers() {
    Deque<Change> waiting =
        new ArrayDeque<>(
            all(Change.class).sorted(Comparator.comparingLong(Change::ended)).toList());
    List<Write> writes = new ArrayList<>();
    for (Barrier barrier : passed().sorted(Comparator.comparingLong(Barrier::ended)).toList()) {
      while (!waiting.isEmpty() && waiting.element().ended() < barrier.began()) {
        Change change = waiting.remove();
        writes.add(
            new Write(
                barrier.node(),
                change.began(),
                barrier.ended(),
                change.key(),
                change.revision(),
                true));
      }
    }
    return writes;
  }

  /** The reads of keys that only the change stream invalidates. */
  public Stream<Read> readsOfChanges() {
    Set<String> keys = all(Change.class).map(Change::key).collect(Collectors.toSet());
    return all(Read.class).filter(read -> keys.contains(read.key()));
  }

  /** For each node, the most loads that the origin had from it at once. */
  public Map<String, Integer> peakLoads() {
    Map<String, Integer> peaks = new TreeMap<>();
    Map<String, PriorityQueue<Long>> running = new HashMap<>();
    for (Load load : all(Load.class).toList()) {
      PriorityQueue<Long> ends =
          running.computeIfAbsent(load.node(), node -> new PriorityQueue<>());
      ends.removeIf(end -> end <= load.began());
      ends.add(load.ended());
      peaks.merge(load.node(), ends.size(), Math::max);
    }
    return peaks;
  }

  /** The slowest confirmed invalidation that overlapped this fault, on a node that it spared. */
  public Optional<Duration> slowestConfirmationDuring(String fault) {
    return all(Disturbance.class)
        .filter(disturbance -> disturbance.fault().equals(fault))
        .flatMap(
            during ->
                confirmed()
                    .filter(write -> !write.node().equals(during.node()))
                    .filter(write -> write.began() < during.ended())
                    .filter(write -> write.ended() > during.began()))
        .map(write -> Duration.ofNanos(write.ended() - write.began()))
        .max(Comparator.naturalOrder());
  }
}
