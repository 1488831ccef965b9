package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.Machine;
import io.corral.cluster.bench.contenders.Contender;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import java.util.Map;
import java.util.Set;

/** {@code scripts/bench correctness}: prints what {@link Correctness} finds for each contender. */
final class CorrectnessTable {
  private static final Map<Contender, String> WORKAROUNDS =
      Map.of(
          Contender.JETCACHE,
          "tryLockAndRun can guard a load across nodes, and a short localExpire bounds how long a local copy stays old.",
          Contender.REDISSON,
          "invalidating under getLock(key) stops the slow-load race, and clearLocalCache() stops old reads by emptying every node.",
          Contender.RECIPE,
          "a longer lock, a second delete after a delay, and emptying the local tier on reconnecting; each is more code.");

  private CorrectnessTable() {}

  static void print(Set<Contender> contenders) {
    Vertx vertx = Vertx.vertx();
    try (Processes processes = new Processes("correctness")) {
      System.err.println("Logs: " + processes.directory());
      for (Contender contender : contenders) {
        if (contender != Contender.FLOOR) {
          System.out.printf("%n%s%n", contender.label());
          Correctness.of(vertx, processes, contender)
              .forEach((trial, found) -> System.out.printf("  %-44s %s%n", trial, found));
          if (WORKAROUNDS.containsKey(contender)) {
            System.out.println("  Workarounds: " + WORKAROUNDS.get(contender));
          }
        }
      }
      System.out.printf("%n%s%n", Machine.describe());
    } finally {
      Wait.result(vertx.close());
    }
  }
}
