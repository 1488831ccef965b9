package io.corral.impl.write;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The queue of a node that runs without Redis. It ends with the process. */
public final class MemoryQueue implements WriteQueue {
  private static final int WRITE_BYTES = 350;

  /** A key's one or two writes, and how many of them are marked. */
  private static final class Line {
    final List<Change> writes = new ArrayList<>(2);
    int announced;
  }

  private record Lease(long node, long until) {}

  private final LongSupplier clock;
  private final LongPredicate room;
  private final NavigableMap<Place, Change> queue = new TreeMap<>();
  private final Map<String, Line> lines = new HashMap<>();
  private final NavigableMap<Place, Letter> letters = new TreeMap<>();
  private final Map<String, Letter> lettersByKey = new HashMap<>();
  private final Map<Integer, Lease> leases = new HashMap<>();
  private Place last = Place.START;
  private long bytes;

  /**
   * With a clock in nanoseconds.
   *
   * @param room is told how much memory the queue is to hold, and says whether it may
   */
  public MemoryQueue(LongSupplier clock, LongPredicate room) {
    this.room = room;
    this.clock = clock;
  }

  @Override
  public Future<Look> find(String key) {
    Line line = lines.get(key);
    Letter letter = lettersByKey.get(key);
    Change latest =
        line != null
            ? line.writes.get(line.writes.size() - 1)
            : letter != null ? letter.change() : null;
    return succeededFuture(
        new Look(
            queue.isEmpty() && letters.isEmpty(),
            latest == null ? null : new Pending(latest.version(), latest.content())));
  }

  @Override
  public Future<Added> add(List<Change> changes, int maxBacklog, long maxBacklogSize) {
    List<@Nullable Place> places = new ArrayList<>();
    for (Change change : changes) {
      Line line = lines.get(change.key());
      Letter letter = lettersByKey.get(change.key());
      Change second = line != null && line.writes.size() == 2 ? line.writes.get(1) : null;
      Change replaced = letter != null ? letter.change() : second;
      int growth = change.size() - (replaced == null ? 0 : replaced.size());
      boolean fits =
          (replaced != null || queue.size() + letters.size() < maxBacklog)
              && bytes + growth <= maxBacklogSize
              && room.test(memory() + growth + (replaced == null ? WRITE_BYTES : 0));
      if (fits && letter != null) {
        removeLetter(change.key());
      } else if (fits && line != null && second != null) {
        remove(line, 1);
        line.announced = Math.min(line.announced, 1);
      }
      places.add(fits ? append(change).place() : null);
    }
    giveRoomBack();
    return succeededFuture(new Added(places, true));
  }

  @Override
  public Future<Void> markAnnounced(List<Change> changes) {
    for (Change change : changes) {
      Line line = lines.get(change.key());
      for (int i = 0; line != null && i < line.writes.size(); i++) {
        if (line.writes.get(i).place().equals(change.place())) {
          line.announced = Math.max(line.announced, i + 1);
        }
      }
    }
    return succeededFuture();
  }

  @Override
  public Future<Taken> take(Claim claim) {
    long now = clock.getAsLong();
    Lease lease = leases.get(claim.version());
    boolean own = lease != null && lease.node == claim.node();
    boolean held =
        claim.lease() > 0 && !queue.isEmpty() && (own || lease == null || lease.until <= now);
    if (held || (own && claim.lease() == 0 && lease != null && lease.until > now)) {
      leases.put(claim.version(), new Lease(claim.node(), now + claim.lease()));
    }
    List<Change> writes = new ArrayList<>();
    List<Change> unannounced = new ArrayList<>();
    Place next = claim.after();
    int scanned = 0;
    int size = 0;
    while (held && next != null && scanned < claim.count() && size < BYTES_A_CALL) {
      next = queue.higherKey(next);
      if (next != null) {
        Change change = requireNonNull(queue.get(next));
        Line line = requireNonNull(lines.get(change.key()));
        scanned++;
        size += change.size();
        if (isDue(change, line, claim.version(), now)) {
          writes.add(change);
          if (line.announced == 0) {
            unannounced.add(change);
          }
        }
      }
    }
    long age = queue.isEmpty() ? 0 : now - timeOf(queue.firstKey());
    State state = new State(queue.size(), letters.size(), bytes, age);
    return succeededFuture(new Taken(held, writes, unannounced, scanned, next, state));
  }

  @Override
  public Future<Void> settle(List<Change> written, Map<Change, String> rejected) {
    written.forEach(this::removeFirst);
    rejected.forEach(
        (change, reason) -> {
          if (removeFirst(change) && !lines.containsKey(change.key())) {
            Letter letter = new Letter(nextPlace(), change, reason);
            letters.put(letter.place(), letter);
            lettersByKey.put(change.key(), letter);
            bytes += change.size();
          }
        });
    giveRoomBack();
    return succeededFuture();
  }

  @Override
  public Future<List<Letter>> letters(Place after) {
    List<Letter> page = new ArrayList<>();
    int size = 0;
    for (Letter letter : letters.tailMap(after, false).values()) {
      page.add(letter);
      size += letter.change().size();
      if (page.size() == LETTERS_A_PAGE || size >= BYTES_A_CALL) {
        break;
      }
    }
    return succeededFuture(page);
  }

  @Override
  public Future<Integer> retry(List<String> keys, int version) {
    List<Change> revived = removeLetters(keys);
    revived.forEach(
        old -> append(new Change(old.place(), old.nonce(), old.key(), version, old.content())));
    return succeededFuture(revived.size());
  }

  @Override
  public Future<Integer> discard(List<String> keys) {
    int count = removeLetters(keys).size();
    giveRoomBack();
    return succeededFuture(count);
  }

  private void giveRoomBack() {
    var unused = room.test(memory());
  }

  private long memory() {
    return bytes + (long) WRITE_BYTES * (queue.size() + letters.size());
  }

  private boolean isDue(Change change, Line line, int version, long now) {
    long queuedAt = timeOf(change.place());
    Lease theirs = leases.get(change.version());
    long attended = theirs == null ? queuedAt : Math.max(queuedAt, theirs.until);
    return line.writes.get(0).equals(change)
        && (line.announced > 0 || now >= queuedAt + UNANNOUNCED_WAIT)
        && (change.version() == version || now >= attended + ORPHAN_WAIT);
  }

  private Change append(Change change) {
    Change placed = change.at(nextPlace());
    queue.put(placed.place(), placed);
    lines.computeIfAbsent(change.key(), absent -> new Line()).writes.add(placed);
    bytes += change.size();
    return placed;
  }

  private boolean removeFirst(Change change) {
    Line line = lines.get(change.key());
    if (line == null || !line.writes.get(0).place().equals(change.place())) {
      return false;
    }
    remove(line, 0);
    line.announced = Math.max(0, line.announced - 1);
    if (line.writes.isEmpty()) {
      lines.remove(change.key());
    }
    return true;
  }

  private void remove(Line line, int index) {
    Change removed = line.writes.remove(index);
    queue.remove(removed.place());
    bytes -= removed.size();
  }

  private List<Change> removeLetters(List<String> keys) {
    return keys.stream()
        .distinct()
        .filter(lettersByKey::containsKey)
        .map(this::removeLetter)
        .toList();
  }

  private Change removeLetter(String key) {
    Letter letter = requireNonNull(lettersByKey.remove(key));
    letters.remove(letter.place());
    bytes -= letter.change().size();
    return letter.change();
  }

  private Place nextPlace() {
    long millis = NANOSECONDS.toMillis(clock.getAsLong());
    last = millis > last.millis() ? new Place(millis, 0) : new Place(last.millis(), last.seq() + 1);
    return last;
  }

  private static long timeOf(Place place) {
    return MILLISECONDS.toNanos(place.millis());
  }
}
