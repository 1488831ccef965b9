package io.corral.cluster.bench.overload;

import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What goes on beside every phase: the probes, the status, and edits on one node that are read on
 * both. A read must give at least the version whose invalidation had succeeded before it began.
 */
final class Probes {
  private static final int EDITED_KEYS = 4;

  private final Rig rig;
  private final Verdicts verdicts;
  private final List<Future<Boolean>> loops = new ArrayList<>();
  private final Map<String, Long> slowest = new ConcurrentHashMap<>();
  private final Map<String, Long> counts = new ConcurrentHashMap<>();
  private final Map<String, Long> errors = new ConcurrentHashMap<>();
  private volatile boolean going = true;
  private int edits;

  Probes(Rig rig, Verdicts verdicts) {
    this.rig = rig;
    this.verdicts = verdicts;
    Side node = rig.side(/* java= */ false);
    repeat("/health/live", Duration.ofMillis(200), () -> node.get(node.own(), "/health/live"));
    for (Side side : rig.sides()) {
      repeat("Status of the " + side.name(), Duration.ofSeconds(2), side::status);
    }
    repeat("An edit and its reads", Duration.ofMillis(100), this::edit);
  }

  void stop() {
    going = false;
    loops.forEach(Wait::result);
    MarkdownTable table = new MarkdownTable("Throughout", "Times", "Slowest, ms");
    new TreeMap<>(slowest)
        .forEach((what, ms) -> table.row(what, whole(count(what)), whole((double) ms)));
    table.row("Confirmed edits", whole(count("confirmed")), "");
    table.row("Fresh reads after them", whole(count("fresh")), "");
    new TreeMap<>(errors).forEach((what, times) -> table.row(what, whole((double) times), ""));
    table.print();
    if (count("fresh") == 0) {
      verdicts.fault("no read followed a confirmed edit, so freshness was not checked");
    }
  }

  private double count(String what) {
    return (double) counts.getOrDefault(what, 0L);
  }

  /** Each key is edited through each side in turn. Its last reads have left copies to go stale. */
  private void edit() {
    String key = "edited-" + edits % EDITED_KEYS;
    Side editor = rig.side(edits++ / EDITED_KEYS % 2 == 0);
    int version = rig.origin().edit(key);
    if (editor.order(Object.class, "/invalidate?key=%s".formatted(key)) instanceof String code) {
      errors.merge("Edits that failed " + code, 1L, Long::sum);
      return;
    }
    counts.merge("confirmed", 1L, Long::sum);
    // The other side reads first, before the editor's load could bring it the new value.
    for (Side reader : List.of(rig.side(!editor.java()), editor)) {
      Object read = reader.order(Object.class, "/version?key=%s".formatted(key));
      if (read instanceof String code) {
        errors.merge("Reads that failed " + code, 1L, Long::sum);
      } else if (read.equals(version)) {
        counts.merge("fresh", 1L, Long::sum);
      } else {
        verdicts.fault(
            "the %s read version %s of %s after %s".formatted(reader.name(), read, key, version));
      }
    }
  }

  private void repeat(String what, Duration pause, Runnable check) {
    loops.add(
        Orders.onAThread(
            () -> {
              while (going) {
                time(what, check);
                Wait.pass(pause);
              }
              return true;
            }));
  }

  private void time(String what, Runnable check) {
    long start = System.nanoTime();
    try {
      check.run();
    } catch (IllegalStateException failure) {
      verdicts.fault(String.valueOf(failure.getMessage()));
    }
    counts.merge(what, 1L, Long::sum);
    slowest.merge(what, Duration.ofNanos(System.nanoTime() - start).toMillis(), Math::max);
  }
}
