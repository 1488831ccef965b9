package io.corral.cluster.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The processes of one run, which end with it. Their logs stay in {@link #directory}. */
public final class Processes implements AutoCloseable {
  private final Path directory;
  private final Deque<Child> children = new ArrayDeque<>();
  private final Deque<Runnable> farewells = new ArrayDeque<>();
  private boolean closed;

  /** Makes a new directory for the run, in {@code cluster-test/target/runs}. */
  public Processes(String run) {
    try {
      Path runs = Files.createDirectories(Checkout.resolve("cluster-test/target/runs"));
      directory = Files.createTempDirectory(runs, run + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The guards would act only after this JVM's exit, when its caller has already moved on.
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  public Path directory() {
    return directory;
  }

  /** Starts a process. One that takes the name of an earlier one continues its log. */
  public synchronized Child start(String name, List<String> command) {
    if (closed) {
      throw new IllegalStateException("the run has ended");
    }
    try {
      Child child = new Child(name, command, directory.resolve(name + ".log"));
      children.push(child);
      return child;
    } catch (IOException e) {
      throw new UncheckedIOException("cannot start " + name + ": " + e.getMessage(), e);
    }
  }

  /** Runs the action at the end, before the kills, for a server that must tidy up after itself. */
  public synchronized void beforeKilling(Runnable farewell) {
    farewells.push(farewell);
  }

  public synchronized boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!farewells.isEmpty()) {
      farewells.pop().run();
    }
    // Newest first, so that no log ends with the loss of a server that its process was using.
    children.forEach(Child::kill);
    children.clear();
  }
}
