package io.corral.impl.metrics;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.config.Sizes;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Registers a node's meters, if it has a registry, and removes them. Any thread may call it. */
final class Meters {
  /** From a local hit to the default {@code loadTimeout}. */
  static final Duration[] LATENCIES =
      LongStream.of(
              1,
              10,
              100,
              250,
              500,
              1000,
              2500,
              5000,
              10_000,
              25_000,
              50_000,
              100_000,
              250_000,
              500_000,
              1_000_000,
              2_500_000,
              5_000_000,
              10_000_000)
          .mapToObj(micros -> Duration.ofNanos(MICROSECONDS.toNanos(micros)))
          .toArray(Duration[]::new);

  static final Duration[] AGES =
      LongStream.of(1, 5, 15, 30, 60, 120, 300, 900, 3600, 21_600, 86_400)
          .mapToObj(Duration::ofSeconds)
          .toArray(Duration[]::new);

  private final Registered registered;
  private final Tags labels;

  Meters(@Nullable MeterRegistry registry) {
    this(new Registered(registry), Tags.empty());
  }

  private Meters(Registered registered, Tags labels) {
    this.registered = registered;
    this.labels = labels;
  }

  /** The same, with one more label on each meter. */
  Meters with(String label, Object value) {
    String text =
        value instanceof Enum<?> constant
            ? constant.name().toLowerCase(Locale.ROOT)
            : value.toString();
    return new Meters(registered, labels.and(label, text));
  }

  /** A counter that reads a count which the node keeps anyway, so counting costs no call. */
  void counter(String name, String description, LongSupplier count) {
    // The registry holds the object weakly and the function strongly.
    registered.add(
        registry ->
            FunctionCounter.builder(name, registered, any -> count.getAsLong())
                .description(description)
                .tags(labels)
                .register(registry));
  }

  void gauge(String name, String description, Supplier<Number> value) {
    registered.add(
        registry ->
            Gauge.builder(name, value).description(description).tags(labels).register(registry));
  }

  void flag(String name, String description, BooleanSupplier isSet) {
    gauge(name, description, () -> isSet.getAsBoolean() ? 1 : 0);
  }

  /** A gauge of a time in nanoseconds. */
  void time(String name, String description, LongSupplier nanos) {
    registered.add(
        registry ->
            TimeGauge.builder(name, nanos::getAsLong, NANOSECONDS)
                .description(description)
                .tags(labels)
                .register(registry));
  }

  /**
   * Returns what records a time in nanoseconds. A histogram takes kilobytes, and most of a cache's
   * are never used, so each is registered with its first time.
   */
  LongConsumer histogram(String name, String description, Duration[] buckets) {
    if (registered.registry == null) {
      return nanos -> {};
    }
    AtomicReference<@Nullable Timer> timer = new AtomicReference<>();
    return nanos -> {
      if (timer.get() == null) {
        Timer.Builder first = Timer.builder(name).description(description).tags(labels);
        timer.set(registered.add(first.serviceLevelObjectives(buckets)::register));
      }
      Timer known = timer.get();
      if (known != null) {
        known.record(nanos, NANOSECONDS);
      }
    };
  }

  boolean hasRegistry() {
    return registered.registry != null;
  }

  /** About what a cache takes that holds nothing. Most of it is meters, if there is a registry. */
  long bytesACache() {
    return (registered.registry == null ? 16 : 56) * Sizes.KB;
  }

  /** Removes them all, or those of a node that starts later would not be registered. */
  void close() {
    registered.close();
  }

  /** What a node has registered. A read that ends after the node has closed adds nothing. */
  private static final class Registered {
    private final @Nullable MeterRegistry registry;
    private final List<Meter> meters = new ArrayList<>();
    private boolean closed;

    Registered(@Nullable MeterRegistry registry) {
      this.registry = registry;
    }

    /** Returns the meter, or null if there is nowhere to register it. */
    synchronized <M extends Meter> @Nullable M add(Function<MeterRegistry, M> register) {
      if (registry == null || closed) {
        return null;
      }
      M meter = register.apply(registry);
      meters.add(meter);
      return meter;
    }

    synchronized void close() {
      closed = true;
      if (registry != null) {
        meters.forEach(registry::remove);
      }
      meters.clear();
    }
  }
}
