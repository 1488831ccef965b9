package io.corral.cluster.scale;

import io.corral.testing.Processes;
import java.util.List;

/** Runs one part. It exits with 1 if a check fails, and with 2 for bad arguments. */
public final class Scale {
  private Scale() {}

  public static void main(String[] arguments) {
    Job job;
    try {
      job = Job.parse(List.of(arguments));
    } catch (IllegalArgumentException refused) {
      System.err.println("bench: " + refused.getMessage());
      System.exit(2);
      return;
    }
    // Vert.x's threads would keep the JVM alive after a failure.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              thread.getThreadGroup().uncaughtException(thread, failure);
              System.exit(1);
            });
    try (Processes processes = new Processes("scale");
        Host host = new Host(processes)) {
      System.err.println("Logs: " + processes.directory());
      switch (job.part()) {
        case HITS -> Hits.run(host, job);
        case INVALIDATIONS -> {
          Invalidations.run(host, job);
          HitRatio.run(host, job);
        }
        case DOORS -> Doors.run(processes, host, job);
        case GROWTH -> {
          DataGrowth.run(host, job);
          LogGrowth.run(host, job);
          ClusterGrowth.run(host, job);
        }
        case HEAP -> new Footprint(host, job.quick()).measure();
        case SOAK -> Soak.run(host, job);
      }
    }
    System.exit(0);
  }
}
