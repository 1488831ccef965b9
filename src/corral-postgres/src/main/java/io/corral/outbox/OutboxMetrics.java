package io.corral.outbox;

import io.corral.impl.event.Counters;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.core.shareddata.Shareable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The meters of all relays on one node, which has them while any is deployed. Any thread may call
 * it.
 */
final class OutboxMetrics implements Shareable {
  /** What is counted. */
  enum Event {
    RELAYED,
    SET_ASIDE,
    POSTGRES_ERROR,
    UNCONFIRMED
  }

  private static final String ROWS = "Rows that this node has taken out of the backlog";
  private static final String ERRORS = "Statements that failed, and batches left unconfirmed";

  private final Counters<Event> counters = new Counters<>(Event.class);
  private final List<Share> shares = new CopyOnWriteArrayList<>();
  private final List<Meter> meters = new ArrayList<>();
  private @Nullable MeterRegistry registry;

  private OutboxMetrics() {}

  static OutboxMetrics of(Vertx vertx) {
    return vertx
        .sharedData()
        .<String, OutboxMetrics>getLocalMap(OutboxMetrics.class.getName())
        .computeIfAbsent("metrics", absent -> new OutboxMetrics());
  }

  /** Adds a relay. Those with the same {@code outbox} measure the same rows. */
  synchronized Share share(@Nullable MeterRegistry nodes, String outbox) {
    if (registry == null && nodes != null) {
      registry = nodes;
      register(nodes);
    }
    Share share = new Share(outbox);
    shares.add(share);
    return share;
  }

  /** The gauges as {@code status} shows them, or null if this node watches no outbox. */
  @Nullable JsonObject status() {
    if (shares.isEmpty()) {
      return null;
    }
    double rows = read(Backlog::rows, Double::sum);
    JsonObject status =
        Double.isNaN(rows)
            ? JsonObject.of("readable", false)
            : JsonObject.of(
                "readable",
                true,
                "backlog",
                (long) rows,
                "ageMs",
                (long) (1000 * read(Backlog::ageSeconds, Math::max)),
                "setAside",
                (long) read(Backlog::setAside, Double::sum));
    shares.stream()
        .map(share -> share.trouble)
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(trouble -> status.put("trouble", trouble));
    return status;
  }

  private synchronized void remove(Share share) {
    shares.remove(share);
    if (shares.isEmpty() && registry != null) {
      meters.forEach(registry::remove);
      meters.clear();
      registry = null;
    }
  }

  private void register(MeterRegistry to) {
    List.of(
            gauge("backlog", "Rows not yet confirmed", Backlog::rows, Double::sum),
            gauge("age", "The age of the oldest of them", Backlog::ageSeconds, Math::max)
                .baseUnit("seconds"),
            gauge("set.aside", "Malformed rows that are kept", Backlog::setAside, Double::sum))
        .forEach(gauge -> meters.add(gauge.register(to)));
    List.of(
            counter("rows", ROWS, Event.RELAYED).tag("outcome", "relayed"),
            counter("rows", ROWS, Event.SET_ASIDE).tag("outcome", "set_aside"),
            counter("errors", ERRORS, Event.POSTGRES_ERROR).tag("kind", "postgres"),
            counter("errors", ERRORS, Event.UNCONFIRMED).tag("kind", "unconfirmed"))
        .forEach(counter -> meters.add(counter.register(to)));
  }

  private Gauge.Builder<?> gauge(
      String name, String meaning, ToDoubleFunction<Backlog> part, DoubleBinaryOperator merge) {
    return Gauge.builder("corral.outbox." + name, () -> read(part, merge)).description(meaning);
  }

  private FunctionCounter.Builder<?> counter(String name, String meaning, Event event) {
    return FunctionCounter.builder("corral.outbox." + name, counters.of(event), LongAdder::sum)
        .description(meaning);
  }

  /**
   * An outbox that cannot be measured gives NaN: a last value, or 0, would say that all is well.
   */
  private double read(ToDoubleFunction<Backlog> part, DoubleBinaryOperator merge) {
    Map<String, Double> byOutbox = new HashMap<>();
    for (Share share : shares) {
      Backlog backlog = share.backlog;
      byOutbox.merge(
          share.outbox, backlog == null ? Double.NaN : part.applyAsDouble(backlog), Math::max);
    }
    return byOutbox.values().stream().mapToDouble(Double::doubleValue).reduce(0, merge);
  }

  /** One relay's part in the meters. */
  final class Share {
    private final String outbox;
    private volatile @Nullable Backlog backlog;
    private volatile @Nullable String trouble;

    private Share(String outbox) {
      this.outbox = outbox;
    }

    void count(Event event, long times) {
      counters.of(event).add(times);
    }

    /** Null means that it is unknown. */
    void setBacklog(@Nullable Backlog backlog) {
      this.backlog = backlog;
    }

    /** Why the relay is not working as it should, or null if it is. */
    void setTrouble(@Nullable String trouble) {
      this.trouble = trouble;
    }

    void close() {
      remove(this);
    }
  }
}
