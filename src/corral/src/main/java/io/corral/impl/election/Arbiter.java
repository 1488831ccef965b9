package io.corral.impl.election;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.time.Loop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Remembers who leads the keys that hash to this node. A slot ends unless its leader renews it. */
final class Arbiter {
  private static final long SLOT_LIFE = SECONDS.toNanos(3);
  private static final long BYTES_A_SLOT = 140;
  private static final int CELLS = 4096;

  private record Slot(Leader leader, long end) {}

  private final Loop loop;
  private final Cooldowns cooldowns;
  private final long mostSlots;
  private final SlotTable<Slot> slots;

  /** When a slot of each hash was last given up. A collision costs a leader one look at Redis. */
  private final long[] vacatedAt = new long[CELLS];

  /** Its slots may take so many bytes, and its cooldowns as many again. */
  Arbiter(Loop loop, long bytes) {
    this.loop = loop;
    this.cooldowns = new Cooldowns(loop, bytes);
    this.mostSlots = bytes / BYTES_A_SLOT;
    this.slots = new SlotTable<>(loop, SLOT_LIFE, Slot::end, this::onVacated);
    Arrays.fill(vacatedAt, loop.now());
  }

  Verdict hear(long sender, List<Petition> petitions) {
    List<Leader> leaders = new ArrayList<>();
    for (Petition petition : petitions) {
      if (petition instanceof Petition.Elect elect) {
        leaders.add(elect(sender, elect));
      } else if (petition instanceof Petition.Release release) {
        release(release);
      }
    }
    return new Verdict.Leaders(leaders);
  }

  /** Returns the leader, which is the asker if the slot was free. */
  Leader elect(long asker, Petition.Elect petition) {
    long now = loop.now();
    Slot held = slots.get(petition.slot());
    // By ticket, not by node, or a leader could lose its next load to a complaint about its last:
    //   1. A finishes, and tells B that it is not leading
    //   2. the key is invalidated, and A is elected again
    //   3. B's complaint about A arrives
    if (held != null
        && held.end > now
        && held.leader.node() != asker
        && held.leader.ticket() != petition.failedTicket()) {
      return held.leader;
    }
    if (held != null && held.leader.ticket() != petition.ticket()) {
      // That leader has not said when it loaded, which may be just now.
      cooldowns.start(petition.slot(), petition.interval());
    }
    long vacantFor = held == null ? now - vacatedAt[cellOf(petition.slot())] : 0;
    Leader granted =
        new Leader(asker, petition.ticket(), cooldowns.remaining(petition.slot()), vacantFor);
    slots.remove(petition.slot());
    if (slots.size() < mostSlots) {
      slots.putLast(petition.slot(), new Slot(granted, now + SLOT_LIFE));
    }
    return granted;
  }

  void release(Petition.Release petition) {
    cooldowns.start(petition.slot(), petition.cooldown());
    onVacated(petition.slot());
    Slot held = slots.get(petition.slot());
    if (held != null && held.leader.ticket() == petition.ticket()) {
      slots.remove(petition.slot());
    }
  }

  int size() {
    return slots.size();
  }

  private void onVacated(long slot) {
    vacatedAt[cellOf(slot)] = loop.now();
  }

  private static int cellOf(long slot) {
    return (int) slot & (CELLS - 1);
  }
}
