package io.corral.impl.mode;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Mode;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Peers;
import io.corral.impl.coherence.Roster;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Rule 17: the off switch. It is most needed when something is broken, so it relies on no one part:
 * each node merges its table with Redis's and publishes it to all others, every second.
 */
public final class Modes implements Peers.Receiver<ModeTable, ModeTable> {
  private static final long INTERVAL = SECONDS.toNanos(1);
  private static final long ASK_TIMEOUT = MILLISECONDS.toNanos(500);
  private static final long STORE_TIMEOUT = SECONDS.toNanos(1);
  private static final int MOST_CACHES = 1000;

  /** The table in Redis. */
  public interface Store {
    /** Merges a table into the stored one, and returns the result. */
    Future<ModeTable> merge(ModeTable table);
  }

  private final Loop loop;
  private final Coherence coherence;
  private final Roster roster;
  private final Store store;
  private final Peers<ModeTable, ModeTable> peers;
  private final long confirmTimeout;
  private final Map<String, Consumer<Mode>> watchers = new LinkedHashMap<>();
  private final SwitchBacks switchBacks = new SwitchBacks();

  private ModeTable table = ModeTable.EMPTY;
  private Loop.Timer timer = Loop.Timer.NONE;
  private boolean stopped;

  public Modes(
      Loop loop,
      Coherence coherence,
      Store store,
      Peers<ModeTable, ModeTable> peers,
      long confirmTimeout) {
    this.loop = loop;
    this.coherence = coherence;
    this.roster = coherence.roster();
    this.store = store;
    this.peers = peers;
    this.confirmTimeout = confirmTimeout;
  }

  /** Succeeds once Redis has had its chance to say what the modes are. */
  public Future<Void> start() {
    // Even an empty table: a node that knows more answers it.
    peers.tellAll(table);
    return exchange();
  }

  public void stop() {
    stopped = true;
    timer.cancel();
  }

  public ModeTable table() {
    return table;
  }

  /**
   * Succeeds once every node on the roster has the mode. It holds on the others as they hear of it.
   * The end of a bypass also waits for its invalidation, unless Redis is away.
   */
  public Future<Void> set(String cache, Mode mode) {
    if (table.byCache().size() >= MOST_CACHES
        && !table.byCache().containsKey(cache)
        && !cache.equals(ModeTable.ALL_CACHES)) {
      return failedFuture(
          new CorralException(
              ErrorCode.TOO_LARGE,
              MOST_CACHES + " caches have a mode of their own; set one for all"));
    }
    long deadline = loop.now() + confirmTimeout;
    // The replies may show a higher setting that this node had missed. This one is meant to be
    // last.
    return announce(cache, mode, deadline)
        .compose(
            first -> isLatest(first) ? succeededFuture(first) : announce(cache, mode, deadline))
        .compose(mine -> settle(mine, cache, mode, deadline));
  }

  @Override
  public Future<ModeTable> receive(long sender, ModeTable theirs) {
    merge(theirs);
    if (!table.equals(theirs) && !stopped) {
      peers.tell(sender, table);
    }
    return succeededFuture(table);
  }

  public SwitchBacks switchBacks() {
    return switchBacks;
  }

  public void watch(String cache, Consumer<Mode> watcher) {
    watchers.put(cache, watcher);
    watcher.accept(table.modeOf(cache));
  }

  /** Succeeds with the settings that it has made. */
  private Future<ModeTable> announce(String cache, Mode mode, long deadline) {
    ModeTable change = table.change(cache, mode, roster.self(), switchBacks.caches());
    merge(change);
    return spread(deadline).map(change);
  }

  private boolean isLatest(ModeTable change) {
    return change.highest().invalidated().equals(table.highest().invalidated());
  }

  /**
   * Invalidates what has left a bypass, and says so. A mode for all has given each such cache a
   * setting of its own, which it then replaces, unless another has been made meanwhile.
   */
  private Future<Void> settle(ModeTable change, String cache, Mode mode, long deadline) {
    Supplier<Future<?>> replace =
        () ->
            change.byCache().size() > 1 && isLatest(change)
                ? announce(cache, mode, deadline)
                : succeededFuture();
    return invalidateOwed(loop.now())
        .compose(any -> any ? spread(deadline).compose(told -> replace.get()) : succeededFuture())
        .<Void>mapEmpty()
        .otherwiseEmpty();
  }

  /** Invalidates the caches that had left a bypass by then. Succeeds with whether it has any. */
  private Future<Boolean> invalidateOwed(long since) {
    List<SwitchBacks.Owed> due = coherence.isInSync() ? switchBacks.begin(since) : List.of();
    if (due.isEmpty()) {
      return succeededFuture(false);
    }
    return coherence
        .invalidate(SwitchBacks.scopesOf(due))
        .onFailure(unconfirmed -> switchBacks.onFailed(due))
        .map(
            confirmed -> {
              merge(switchBacks.onConfirmed(due));
              tellWatchers();
              peers.tellAll(table);
              return true;
            })
        .otherwise(false);
  }

  private Future<Void> spread(long deadline) {
    peers.tellAll(table);
    List<Future<Void>> told = new ArrayList<>(List.of(mergeWithStore()));
    roster.others().forEach(node -> told.add(insist(node, deadline)));
    return Future.all(told).mapEmpty();
  }

  private Future<Void> insist(long node, long deadline) {
    if (!roster.others().contains(node)) {
      return succeededFuture();
    }
    if (stopped || loop.now() >= deadline) {
      return failedFuture(
          new CorralException(
              ErrorCode.UNCONFIRMED,
              "the mode is set, but a node has not acked it; it follows when it hears from Redis or a peer"));
    }
    long retryAt = loop.now() + ASK_TIMEOUT;
    return loop.within(ASK_TIMEOUT, peers.ask(node, table))
        .onSuccess(this::merge)
        .<Void>mapEmpty()
        .recover(
            silence -> loop.after(retryAt - loop.now()).compose(later -> insist(node, deadline)));
  }

  private Future<Void> exchange() {
    if (stopped) {
      return succeededFuture();
    }
    timer = loop.schedule(INTERVAL, this::exchange);
    // The node that set the mode has had its turn.
    invalidateOwed(loop.now() - INTERVAL);
    if (!table.byCache().isEmpty()) {
      peers.tellAll(table);
    }
    return mergeWithStore();
  }

  private Future<Void> mergeWithStore() {
    return loop.within(STORE_TIMEOUT, store.merge(table))
        .onSuccess(this::merge)
        .otherwiseEmpty()
        .mapEmpty();
  }

  private void merge(ModeTable other) {
    ModeTable merged = table.merge(other);
    if (!merged.equals(table)) {
      switchBacks.onChange(table, merged, loop.now());
      table = merged;
      tellWatchers();
    }
  }

  private void tellWatchers() {
    watchers.forEach((cache, watcher) -> watcher.accept(table.modeOf(cache)));
  }
}
