package io.corral.impl.flight;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Loop;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Remembers who leads the keys that hash to this node. A slot ends unless its leader renews it. */
final class Arbiter {
  private static final long SLOT_LIFE = SECONDS.toNanos(3);
  private static final int MOST_SLOTS = 1_000_000;

  private record Slot(long leader, long end) {}

  private final Loop loop;

  /** In the order of their ends. */
  private final Map<Long, Slot> slots = new LinkedHashMap<>();

  private boolean sweeping;

  Arbiter(Loop loop) {
    this.loop = loop;
  }

  /** Returns the leader, which is the asker if the slot was free. */
  long elect(long slot, long asker, long failedLeader) {
    long now = loop.now();
    Slot held = slots.get(slot);
    if (held != null && held.end > now && held.leader != asker && held.leader != failedLeader) {
      return held.leader;
    }
    slots.remove(slot);
    if (slots.size() < MOST_SLOTS) {
      slots.put(slot, new Slot(asker, now + SLOT_LIFE));
      sweepLater();
    }
    return asker;
  }

  void release(long slot, long leader) {
    slots.computeIfPresent(slot, (same, held) -> held.leader == leader ? null : held);
  }

  int size() {
    return slots.size();
  }

  private void sweepLater() {
    if (!sweeping && !slots.isEmpty()) {
      sweeping = true;
      loop.schedule(SLOT_LIFE, this::sweep);
    }
  }

  private void sweep() {
    long now = loop.now();
    Iterator<Slot> oldestFirst = slots.values().iterator();
    while (oldestFirst.hasNext() && oldestFirst.next().end <= now) {
      oldestFirst.remove();
    }
    sweeping = false;
    sweepLater();
  }
}
