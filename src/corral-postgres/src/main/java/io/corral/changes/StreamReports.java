package io.corral.changes;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.changes.ReplicationSlot.SlotState;
import io.corral.spi.RunningNode;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.json.JsonObject;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Tells the log, the meters and the status how one node's part in a stream goes. Any thread may
 * call it.
 */
final class StreamReports {
  private static final Logger LOG = System.getLogger("io.corral.changes");
  private static final long REMINDER = SECONDS.toNanos(30);

  private final String name;
  private final ChangeOptions options;
  private final Runnable onKnown;
  private final @Nullable MeterRegistry registry;
  private final List<Meter> meters;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final LongAdder transactions = new LongAdder();
  private volatile @Nullable SlotState slot;
  private volatile @Nullable String trouble;
  private volatile @Nullable String waiting;
  private volatile @Nullable String advice;
  private volatile boolean reading;

  private long loggedAt;
  private boolean warned;

  /** It runs {@code onKnown} whenever it hears whether the stream works. */
  StreamReports(RunningNode node, String name, ChangeOptions options, Runnable onKnown) {
    this.name = name;
    this.options = options;
    this.onKnown = onKnown;
    this.registry = node.meterRegistry();
    this.meters = registry == null ? List.of() : register(registry);
    node.showInStatus("changes." + name, this::status);
  }

  /** With null if there is none, or the server cannot be asked. */
  synchronized void onSlot(@Nullable SlotState state) {
    slot = state;
    if (state != null && !state.bounded() && !warned) {
      warned = true;
      log(
          Level.WARNING,
          "keeps WAL while no node reads it, until the disk is full; to limit that, run ALTER SYSTEM"
              + " SET max_slot_wal_keep_size = '10GB'; SELECT pg_reload_conf();");
    }
  }

  void onStandingBy(SlotState state) {
    onSlot(state);
    // Only the reader goes on looking at the tables.
    advice = null;
    onWorking();
  }

  void onWaiting(String why) {
    waiting = why;
  }

  /** With null if every table is as it should be. */
  void onAdvice(@Nullable String now) {
    if (now != null && !now.equals(advice)) {
      log(Level.WARNING, "invalidates a whole table for a change to some partitions: " + now);
    }
    advice = now;
  }

  void onAddressUnknown(String why) {
    log(
        Level.WARNING,
        "cannot open a new connection, and so would not notice a new primary: " + why);
  }

  void onGap() {
    log(
        Level.INFO,
        "has a new slot or publication, or may have missed changes; all that is mapped is invalidated");
  }

  void onConfirmed(int count) {
    transactions.add(count);
    if (!reading) {
      reading = true;
      log(Level.INFO, "is read by this node");
    }
    onWorking();
  }

  void onTurnEnded() {
    reading = false;
  }

  synchronized void onTrouble(String why) {
    if (trouble == null || System.nanoTime() - loggedAt > REMINDER) {
      loggedAt = System.nanoTime();
      log(Level.WARNING, "cannot be read by this node: " + why);
    }
    trouble = why;
    waiting = null;
    onKnown.run();
  }

  void close() {
    if (closed.compareAndSet(false, true) && registry != null) {
      meters.forEach(registry::remove);
    }
  }

  private void onWorking() {
    waiting = null;
    if (trouble != null) {
      trouble = null;
      log(Level.INFO, "works again");
    }
    onKnown.run();
  }

  private @Nullable JsonObject status() {
    if (closed.get()) {
      return null;
    }
    JsonObject status =
        JsonObject.of("slot", name, "reading", reading, "transactions", transactions.sum());
    SlotState known = slot;
    if (known != null) {
      status.put("walBytes", known.heldBytes()).put("walIsBounded", known.bounded());
    }
    String why = waiting != null ? waiting : trouble;
    status.put("trouble", why).put("advice", advice).getMap().values().removeIf(Objects::isNull);
    return status;
  }

  private List<Meter> register(MeterRegistry to) {
    return List.of(
        Gauge.builder("corral.changes.wal.bytes", this::heldBytes)
            .description("The WAL that PostgreSQL keeps for the slot")
            .tag("slot", name)
            .register(to),
        Gauge.builder("corral.changes.reading", () -> reading ? 1 : 0)
            .description("1 on the node that reads the slot")
            .tag("slot", name)
            .register(to),
        FunctionCounter.builder("corral.changes.transactions", transactions, LongAdder::sum)
            .description("Transactions on mapped tables that this node has invalidated")
            .tag("slot", name)
            .register(to));
  }

  private double heldBytes() {
    SlotState known = slot;
    return known == null ? Double.NaN : (double) known.heldBytes();
  }

  private void log(Level level, String what) {
    LOG.log(level, "The change stream " + name + " at " + options.getUrl() + " " + what);
  }
}
