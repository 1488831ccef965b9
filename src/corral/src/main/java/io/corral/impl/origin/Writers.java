package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;

import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.write.Change;
import io.corral.impl.write.Sink;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The writers that one cache has on this node, used in turn. Any thread may call it. */
public final class Writers implements Sink {
  private final Map<Object, Sink> byOwner = new LinkedHashMap<>();
  private int turn;

  /** Sets the owner's writer. */
  public synchronized void put(Object owner, Sink writer) {
    byOwner.put(owner, writer);
  }

  public synchronized void withdraw(Object owner) {
    byOwner.remove(owner);
  }

  @Override
  public synchronized boolean isAvailable() {
    return byOwner.values().stream().anyMatch(Sink::isAvailable);
  }

  @Override
  public synchronized Future<Map<Change, Throwable>> write(
      List<Change> changes, BooleanSupplier mayStart, TraceSpan span) {
    List<Sink> able = byOwner.values().stream().filter(Sink::isAvailable).toList();
    return able.isEmpty()
        ? failedFuture(new Origin.Withdrawn())
        : able.get(Math.floorMod(turn++, able.size())).write(changes, mayStart, span);
  }
}
