package io.corral.impl.event;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/**
 * An exact count of each kind of event, which any thread can raise without a lock.
 *
 * @param <E> the kinds
 */
public final class Counters<E extends Enum<E>> {
  private final LongAdder[] counts;

  public Counters(Class<E> kinds) {
    counts = new LongAdder[kinds.getEnumConstants().length];
    Arrays.setAll(counts, kind -> new LongAdder());
  }

  public void increment(E kind) {
    of(kind).increment();
  }

  @SuppressWarnings("EnumOrdinal") // As in an EnumMap, but safe to read from any thread.
  public LongAdder of(E kind) {
    return counts[kind.ordinal()];
  }
}
