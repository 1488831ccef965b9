package io.corral.cluster.scale;

import io.corral.cluster.process.Processes;
import java.util.List;

/** Runs one part. It exits with 1 if an answer was wrong, and with 2 for bad arguments. */
public final class Scale {
  private Scale() {}

  public static void main(String[] arguments) {
    Request request;
    try {
      request = Request.parse(List.of(arguments));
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
    try (Processes processes = new Processes("scale")) {
      System.err.println("Logs: " + processes.directory());
      switch (request.part()) {
        case HEAP -> Footprint.run(processes, request.quick());
      }
    }
    System.exit(0);
  }
}
