package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;

import io.corral.impl.load.Origin;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The loaders that one cache has on this node, used in turn. Any thread may call it. */
public final class Loaders implements Origin {
  private final Consumer<Boolean> onAvailability;

  /** Replaced at each change, since every miss looks at it. */
  private volatile Map<Object, Origin> byOwner = Map.of();

  private int turn;

  /** Tells {@code onAvailability}, after each change, whether there is a loader. */
  public Loaders(Consumer<Boolean> onAvailability) {
    this.onAvailability = onAvailability;
  }

  /** Sets the owner's loader. */
  public synchronized void put(Object owner, Origin loader) {
    Map<Object, Origin> changed = new LinkedHashMap<>(byOwner);
    changed.put(owner, loader);
    byOwner = changed;
    onAvailability.accept(true);
  }

  public synchronized void withdraw(Object owner) {
    Map<Object, Origin> changed = new LinkedHashMap<>(byOwner);
    changed.remove(owner);
    byOwner = changed;
    onAvailability.accept(!byOwner.isEmpty());
  }

  /** An origin that uses this loader until its owner withdraws, and the others afterwards. */
  public Origin preferring(Object owner, Origin loader) {
    return new Origin() {
      @Override
      public boolean isAvailable() {
        return chosen() == loader || Loaders.this.isAvailable();
      }

      @Override
      public boolean takesBatches() {
        return chosen().takesBatches();
      }

      @Override
      public Future<List<Loaded>> load(List<Origin.Request> requests) {
        return chosen().load(requests);
      }

      private Origin chosen() {
        return byOwner.containsKey(owner) && loader.isAvailable() ? loader : Loaders.this;
      }
    };
  }

  @Override
  public boolean isAvailable() {
    return byOwner.values().stream().anyMatch(Origin::isAvailable);
  }

  @Override
  public boolean takesBatches() {
    return byOwner.values().stream().allMatch(Origin::takesBatches);
  }

  @Override
  public Future<List<Loaded>> load(List<Origin.Request> requests) {
    Origin loader = next();
    return loader == null ? failedFuture(new Withdrawn()) : loader.load(requests);
  }

  private synchronized @Nullable Origin next() {
    List<Origin> able = byOwner.values().stream().filter(Origin::isAvailable).toList();
    return able.isEmpty() ? null : able.get(Math.floorMod(turn++, able.size()));
  }
}
