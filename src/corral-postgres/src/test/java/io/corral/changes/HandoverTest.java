package io.corral.changes;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Invalidation;
import io.corral.testing.Await;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A backlog of small transactions keeps its rows, until the reader is told to catch up. */
class HandoverTest {
  private final MappedTable busy = new MappedTable("busy", List.of("b"), List.of(), List.of());
  private final MappedTable quiet = new MappedTable("quiet", List.of("q"), List.of(), List.of());
  private final Handover handover = new Handover();

  @Test
  void backlogHoldsUpTheDecoderAndLosesNoRow() throws InterruptedException {
    int taken = fill();

    assertThat(handover.isFull()).isTrue();
    Commits all = handover.poll(Duration.ZERO);
    assertThat(all.invalidation().getKeys().get("b")).hasSize(taken);
    assertThat(all.transactions()).hasSize(taken);
    assertThat(all.end()).isEqualTo(taken - 1);
  }

  @Test
  void gatheringWidensOnlyTheBusyTable() throws InterruptedException {
    handover.offer(commitOf(quiet, 0), Duration.ZERO);
    int taken = fill();
    Thread gatherer = new Thread(this::gatherUntilInterrupted);
    gatherer.start();

    Await.until(() -> assertThat(handover.offer(commitOf(busy, taken), Duration.ZERO)).isTrue());
    gatherer.interrupt();

    Invalidation all = handover.poll(Duration.ZERO).invalidation();
    assertThat(all.getCaches()).containsExactly("b");
    assertThat(all.getKeys()).containsOnlyKeys("q");
    assertThat(all.getTags()).containsExactlyInAnyOrder("busy", "busy:*", "quiet");
  }

  private void gatherUntilInterrupted() {
    try {
      handover.gather(Duration.ofMinutes(5));
    } catch (InterruptedException ended) {
      Thread.currentThread().interrupt();
    }
  }

  private int fill() throws InterruptedException {
    int taken = 0;
    while (handover.offer(commitOf(busy, taken), Duration.ZERO)) {
      taken++;
    }
    return taken;
  }

  private static Commits commitOf(MappedTable table, int row) {
    Commits one = new Commits();
    one.addKey(table, "" + row);
    one.commit(row, row);
    return one;
  }
}
