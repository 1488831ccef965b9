package io.corral.impl.metrics;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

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
import java.util.function.BooleanSupplier;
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

  private final @Nullable MeterRegistry registry;
  private final Registered registered;
  private final Tags labels;

  Meters(@Nullable MeterRegistry registry) {
    this(registry, new Registered(), Tags.empty());
  }

  private Meters(@Nullable MeterRegistry registry, Registered registered, Tags labels) {
    this.registry = registry;
    this.registered = registered;
    this.labels = labels;
  }

  /** The same, with one more label on each meter. */
  Meters with(String label, Object value) {
    String text =
        value instanceof Enum<?> constant
            ? constant.name().toLowerCase(Locale.ROOT)
            : value.toString();
    return new Meters(registry, registered, labels.and(label, text));
  }

  /** A counter that reads a count which the node keeps anyway, so counting costs no call. */
  void counter(String name, String description, LongSupplier count) {
    if (registry != null) {
      // The registry holds the object weakly and the function strongly.
      registered.add(
          () ->
              FunctionCounter.builder(name, registered, any -> count.getAsLong())
                  .description(description)
                  .tags(labels)
                  .register(registry));
    }
  }

  void gauge(String name, String description, Supplier<Number> value) {
    if (registry != null) {
      registered.add(
          () ->
              Gauge.builder(name, value).description(description).tags(labels).register(registry));
    }
  }

  void flag(String name, String description, BooleanSupplier isSet) {
    gauge(name, description, () -> isSet.getAsBoolean() ? 1 : 0);
  }

  /** A gauge of a time in nanoseconds. */
  void time(String name, String description, LongSupplier nanos) {
    if (registry != null) {
      registered.add(
          () ->
              TimeGauge.builder(name, nanos::getAsLong, NANOSECONDS)
                  .description(description)
                  .tags(labels)
                  .register(registry));
    }
  }

  /**
   * Returns what records a time in nanoseconds. A histogram takes kilobytes, and most of a cache's
   * are never used, so each is registered with its first time.
   */
  LongConsumer histogram(String name, String description, Duration[] buckets) {
    return registry == null ? nanos -> {} : new Histogram(registry, name, description, buckets);
  }

  /** Removes them all, or those of a node that starts later would not be registered. */
  void close() {
    if (registry != null) {
      registered.close(registry);
    }
  }

  private final class Histogram implements LongConsumer {
    private final MeterRegistry into;
    private final String name;
    private final String description;
    private final Duration[] buckets;
    private volatile @Nullable Timer timer;

    Histogram(MeterRegistry into, String name, String description, Duration[] buckets) {
      this.into = into;
      this.name = name;
      this.description = description;
      this.buckets = buckets;
    }

    @Override
    public void accept(long nanos) {
      if (timer == null) {
        registered.add(this::register);
      }
      Timer known = timer;
      if (known != null) {
        known.record(nanos, NANOSECONDS);
      }
    }

    private Timer register() {
      Timer made =
          Timer.builder(name)
              .description(description)
              .tags(labels)
              .serviceLevelObjectives(buckets)
              .register(into);
      timer = made;
      return made;
    }
  }

  /** What a node has registered. A read that ends after the node has closed adds nothing. */
  private static final class Registered {
    private final List<Meter> meters = new ArrayList<>();
    private boolean closed;

    synchronized void add(Supplier<Meter> register) {
      if (!closed) {
        meters.add(register.get());
      }
    }

    synchronized void close(MeterRegistry registry) {
      closed = true;
      meters.forEach(registry::remove);
      meters.clear();
    }
  }
}
