package io.corral.impl.election;

import io.corral.impl.time.Loop;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Values by their slot, in the order in which they were put. While it holds any, a sweep removes
 * those at the front that have ended. So {@link #get} may return one that has. On the loop.
 */
final class SlotTable<V> {
  private final Loop loop;
  private final long betweenSweeps;
  private final ToLongFunction<V> endOf;
  private final LongConsumer onSwept;
  private final Map<Long, V> values = new LinkedHashMap<>();
  private boolean sweeping;

  SlotTable(Loop loop, long betweenSweeps, ToLongFunction<V> endOf, LongConsumer onSwept) {
    this.loop = loop;
    this.betweenSweeps = betweenSweeps;
    this.endOf = endOf;
    this.onSwept = onSwept;
  }

  @Nullable V get(long slot) {
    return values.get(slot);
  }

  void putLast(long slot, V value) {
    values.remove(slot);
    values.put(slot, value);
    sweepLater();
  }

  void remove(long slot) {
    values.remove(slot);
  }

  void removeFirst() {
    values.remove(values.keySet().iterator().next());
  }

  int size() {
    return values.size();
  }

  private void sweepLater() {
    if (!sweeping && !values.isEmpty()) {
      sweeping = true;
      loop.schedule(betweenSweeps, this::sweep);
    }
  }

  private void sweep() {
    long now = loop.now();
    for (Iterator<Map.Entry<Long, V>> all = values.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<Long, V> first = all.next();
      if (endOf.applyAsLong(first.getValue()) > now) {
        break;
      }
      onSwept.accept(first.getKey());
      all.remove();
    }
    sweeping = false;
    sweepLater();
  }
}
