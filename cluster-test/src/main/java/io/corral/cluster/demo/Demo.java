package io.corral.cluster.demo;

import io.corral.cluster.workload.SkewedKeys;
import io.corral.cluster.workload.Trace;
import io.corral.testing.Processes;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * The program behind {@code scripts/demo}, which checks the command line and passes it on as the
 * properties {@code demo.trace}, {@code demo.keep} and {@code demo.terminal}.
 */
public final class Demo {
  private static final int FAILED = 1;
  private static final int BAD_INPUT = 2;

  private Demo() {}

  public static void main(String[] arguments) throws InterruptedException {
    String trace = System.getProperty("demo.trace", "");
    try {
      System.exit(
          trace.isEmpty()
              ? show("A generated, skewed workload", SkewedKeys.generate(40_000, 5_000))
              : show("The trace " + Path.of(trace).getFileName(), Trace.read(Path.of(trace))));
    } catch (IllegalArgumentException e) {
      System.err.println("demo: " + e.getMessage());
      System.exit(BAD_INPUT);
    }
  }

  private static int show(String workload, List<String> keys) throws InterruptedException {
    Processes processes = new Processes("demo");
    try {
      System.out.println("Starting Redis, a slow origin and three Corral nodes, each a JVM...");
      Vertx vertx = Vertx.vertx();
      Scenes scenes = new Scenes(vertx.getOrCreateContext(), Shop.open(vertx, processes));
      System.out.println("Every answer is checked against the origin, which counts its loads.");
      scenes.stampede();
      scenes.edit();
      scenes.traffic(workload, keys, Boolean.getBoolean("demo.terminal"));
      if (Boolean.getBoolean("demo.keep")) {
        scenes.keepOpen();
        new CountDownLatch(1).await();
      }
      return 0;
    } catch (IOException | RuntimeException e) {
      // After Ctrl-C, reads fail only because the nodes have gone.
      if (!processes.isClosed()) {
        System.err.println("\ndemo: " + e.getMessage());
        System.err.println("The logs are in " + processes.directory());
      }
      return FAILED;
    }
  }
}
