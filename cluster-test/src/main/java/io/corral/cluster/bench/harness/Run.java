package io.corral.cluster.bench.harness;

import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;

/** One run of a measurement: what was asked for, and the processes that end with it. */
public final class Run implements AutoCloseable {
  private final Arguments arguments;
  private final Processes processes;
  private final Vertx vertx = Vertx.vertx();

  public Run(String name, Arguments arguments) {
    this.arguments = arguments;
    processes = new Processes(name);
  }

  public Arguments arguments() {
    return arguments;
  }

  public Processes processes() {
    return processes;
  }

  /** For giving commands to the measured JVMs. It is in no cluster. */
  public Vertx vertx() {
    return vertx;
  }

  /** A quick run only tries a measurement out, and its figures mean little. */
  public boolean quick() {
    return arguments.has("--quick");
  }

  /** How much of something to do. */
  public int scaled(int full) {
    return quick() ? Math.max(1, full / 50) : full;
  }

  public Rotation rounds() {
    return quick() ? new Rotation(1, 1) : new Rotation(2, 5);
  }

  @Override
  public void close() {
    processes.close();
    Wait.result(vertx.close());
  }
}
