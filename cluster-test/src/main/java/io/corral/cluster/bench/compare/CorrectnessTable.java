package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Measurement;
import io.corral.cluster.bench.harness.Run;
import java.util.Map;
import java.util.Set;

/** {@code scripts/bench correctness}: prints what {@link Correctness} finds for each contender. */
public final class CorrectnessTable implements Measurement {
  private static final Map<Contender, String> WORKAROUNDS =
      Map.of(
          Contender.JETCACHE,
          "tryLockAndRun can guard a load across nodes, and a short localExpire bounds how long a local copy stays old.",
          Contender.REDISSON,
          "invalidating under getLock(key) stops the slow-load race, and clearLocalCache() stops old reads by emptying every node.",
          Contender.RECIPE,
          "a longer lock, a second delete after a delay, and emptying the local tier on reconnecting; each is more code.");

  @Override
  public void check(Arguments arguments) {
    Measurement.super.check(arguments);
    if (Agenda.contenders(arguments).equals(Set.of(Contender.FLOOR))) {
      throw new IllegalArgumentException("correctness leaves out floor; add another contender");
    }
  }

  @Override
  public boolean run(Run run) {
    for (Contender contender : Agenda.contenders(run.arguments())) {
      if (contender != Contender.FLOOR) {
        MarkdownTable table = new MarkdownTable("Trial", contender.label());
        Correctness.of(run, contender).forEach((trial, found) -> table.row(trial, found));
        table.print();
        if (WORKAROUNDS.containsKey(contender)) {
          System.out.printf("Workarounds: %s%n%n", WORKAROUNDS.get(contender));
        }
      }
    }
    return true;
  }
}
