package io.corral.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The processes of one run, which end with it. Their logs are in {@link #directory}. */
public final class Processes implements AutoCloseable {
  private static final Set<Processes> OPEN = ConcurrentHashMap.newKeySet();

  static {
    // The guards would act only after this JVM's exit, when its caller has already moved on.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(Processes::close)));
  }

  private final Path directory;
  private final boolean keepsLogs;
  private final Deque<Child> children = new ArrayDeque<>();
  private final Deque<Runnable> farewells = new ArrayDeque<>();
  private boolean closed;

  /** Makes a new directory for the run in {@code target/runs}, which stays afterwards. */
  public Processes(String run) {
    this(Checkout.resolve("target/runs"), run, /* keepsLogs= */ true);
  }

  private Processes(Path parent, String run, boolean keepsLogs) {
    this.keepsLogs = keepsLogs;
    parent.toFile().mkdirs();
    try {
      directory = Files.createTempDirectory(parent, run + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    OPEN.add(this);
  }

  /** For one server of a test. The directory is deleted at the end. */
  static Processes temporary(String server) {
    Path parent = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
    return new Processes(parent, "corral-" + server, /* keepsLogs= */ false);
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
    if (OPEN.remove(this) && !keepsLogs) {
      try (Stream<Path> files = Files.walk(directory)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
