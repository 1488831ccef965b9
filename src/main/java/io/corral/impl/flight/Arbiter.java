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

  private record Slot(Verdict.Leader leader, long end) {}

  private final Loop loop;
  private final Cooldowns cooldowns;

  /** In the order of their ends. */
  private final Map<Long, Slot> slots = new LinkedHashMap<>();

  private boolean sweeping;

  Arbiter(Loop loop) {
    this.loop = loop;
    this.cooldowns = new Cooldowns(loop);
  }

  /** Returns the leader, which is the asker if the slot was free. */
  Verdict.Leader elect(long asker, Ballot.Elect ballot) {
    long now = loop.now();
    Slot held = slots.get(ballot.slot());
    // By ticket, not by node, or a leader could lose its next load to a complaint about its last:
    //   1. A finishes, and tells B that it is not leading    2. the key is invalidated; A is
    // elected
    //   3. B's complaint about A arrives
    if (held != null
        && held.end > now
        && held.leader.node() != asker
        && held.leader.ticket() != ballot.failedTicket()) {
      return held.leader;
    }
    if (held != null && held.leader.ticket() != ballot.ticket()) {
      // That leader has not said when it loaded, which may be just now.
      cooldowns.start(ballot.slot(), ballot.interval());
    }
    Verdict.Leader granted =
        new Verdict.Leader(asker, ballot.ticket(), cooldowns.remaining(ballot.slot()));
    slots.remove(ballot.slot());
    if (slots.size() < MOST_SLOTS) {
      slots.put(ballot.slot(), new Slot(granted, now + SLOT_LIFE));
      sweepLater();
    }
    return granted;
  }

  void release(Ballot.Release ballot) {
    cooldowns.start(ballot.slot(), ballot.cooldown());
    slots.computeIfPresent(
        ballot.slot(), (same, held) -> held.leader.ticket() == ballot.ticket() ? null : held);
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
