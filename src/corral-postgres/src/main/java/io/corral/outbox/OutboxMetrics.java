package io.corral.outbox;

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

  private static final String ROWS = "Rows that this node has taken out of the backlog";
  private static final String ERRORS = "Statements that failed, and batches left unconfirmed";

  final LongAdder relayed = new LongAdder();
  final LongAdder setAside = new LongAdder();
  final LongAdder postgresErrors = new LongAdder();
  final LongAdder unconfirmed = new LongAdder();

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
    boolean readable = !Double.isNaN(rows);
    JsonObject status = JsonObject.of("readable", readable);
    if (readable) {
      status.put("backlog", (long) rows);
      status.put("ageMs", (long) (1000 * read(Backlog::ageSeconds, Math::max)));
      status.put("setAside", (long) read(Backlog::setAside, Double::sum));
    }
    shares.stream()
        .map(share -> share.trouble)
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(trouble -> status.put("trouble", trouble));
    return status;
  }

  synchronized void remove(Share share) {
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
            counter("rows", ROWS, relayed).tag("outcome", "relayed"),
            counter("rows", ROWS, setAside).tag("outcome", "set_aside"),
            counter("errors", ERRORS, postgresErrors).tag("kind", "postgres"),
            counter("errors", ERRORS, unconfirmed).tag("kind", "unconfirmed"))
        .forEach(counter -> meters.add(counter.register(to)));
  }

  private Gauge.Builder<?> gauge(
      String name, String meaning, ToDoubleFunction<Backlog> part, DoubleBinaryOperator merge) {
    return Gauge.builder("corral.outbox." + name, () -> read(part, merge)).description(meaning);
  }

  private FunctionCounter.Builder<?> counter(String name, String meaning, LongAdder count) {
    return FunctionCounter.builder("corral.outbox." + name, count, LongAdder::sum)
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
  static final class Share {
    private final String outbox;

    /** Null while it is unknown. */
    volatile @Nullable Backlog backlog;

    /** Why the relay is not working as it should, or null if it is. */
    volatile @Nullable String trouble;

    private Share(String outbox) {
      this.outbox = outbox;
    }
  }
}
