package io.corral.spring;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;

/** Makes misses and loads into Micrometer's observations, and so into spans. They show no key. */
final class Spans {
  private final SingletonSupplier<ObservationRegistry> registry;

  Spans(ObjectProvider<ObservationRegistry> registries) {
    this.registry =
        SingletonSupplier.of(() -> registries.getIfUnique(() -> ObservationRegistry.NOOP));
  }

  /** That of the calling thread. */
  @Nullable Observation current() {
    return registry.obtain().getCurrentObservation();
  }

  /** Outside any other observation, there is none. */
  Observation begin(String operation, SpringCache cache, @Nullable Observation parent) {
    return parent == null || parent.isNoop()
        ? Observation.NOOP
        : Observation.createNotStarted("corral.spring." + operation, registry.obtain())
            .contextualName("corral " + operation + " " + cache.nameInCorral())
            .lowCardinalityKeyValue("corral.cache", cache.nameInCorral())
            .parentObservation(parent)
            .start();
  }
}
