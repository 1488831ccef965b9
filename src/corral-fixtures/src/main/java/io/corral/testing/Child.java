package io.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

/** A process that cannot outlive this JVM. Its output goes to a log file. */
public final class Child {
  // No shutdown hook runs after kill -9, but the kernel closes this JVM's end of the guard's input.
  // The guard ignores the signals that a terminal sends to a whole process group.
  private static final String GUARD =
      "trap '' INT TERM HUP; read -r pid && { read -r _; kill -KILL \"$pid\"; }";

  private final String name;
  private final Path log;
  private final Process guard;
  private final Process process;

  Child(String name, List<String> command, Path log) throws IOException {
    this.name = name;
    this.log = log;
    guard = new ProcessBuilder("sh", "-c", GUARD).start();
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()))
            .start();
    guard.getOutputStream().write((process.pid() + "\n").getBytes(UTF_8));
    guard.getOutputStream().flush();
    // Once the process has ended, its id may be given to another.
    var unused = process.onExit().thenRun(guard::destroyForcibly);
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Runs the action, on another thread, once the process has ended. */
  public void onExit(Runnable action) {
    var unused = process.onExit().thenRunAsync(action);
  }

  /** All that it has printed so far. */
  public String output() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for a condition, and fails at once if the process ends first. */
  public void await(String what, Callable<Boolean> condition) {
    Wait.until(
        name + " " + what + " (see " + log + ")",
        () -> {
          requireAlive();
          return condition.call();
        });
  }

  public void awaitPort(int port) {
    await("listens on port " + port, () -> Ports.isListening(port));
  }

  /** Returns its exit status. */
  public int awaitExit() {
    Wait.until(name + " ends (see " + log + ")", () -> hasEnded(process) && hasEnded(guard));
    return process.exitValue();
  }

  /** Throws, with the process's output, if it has ended. */
  public void requireAlive() {
    if (!process.isAlive()) {
      throw new IllegalStateException(
          name + " ended with status " + process.exitValue() + ":\n" + output().strip());
    }
  }

  /** Sends SIGTERM, and waits for the end. */
  public void stop() {
    process.destroy();
    awaitExit();
  }

  /** Sends SIGKILL, and waits for the end. */
  public void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  /** Sends signals unless it has ended, and waits for the end. */
  public void endWith(String... signals) {
    try {
      List.of(signals).forEach(this::signal);
    } catch (IllegalStateException e) {
      // It has ended, as it may at any moment after Ctrl-C, or the wait below says that it has not.
    }
    awaitExit();
  }

  /** Sends a signal by its name, such as {@code STOP} or {@code CONT}. */
  public void signal(String signal) {
    requireAlive();
    Command.run("sh", "-c", "kill -" + signal + " " + process.pid());
  }

  /** Signals the processes that it has started, any of which may end by itself meanwhile. */
  void signalChildren(String signal) {
    if (process.isAlive()) {
      String ids = String.join(" ", process.children().map(each -> "" + each.pid()).toList());
      Command.run("sh", "-c", "kill -" + signal + " " + ids + " || true");
    }
  }

  private static boolean hasEnded(Process process) throws InterruptedException {
    return process.waitFor(1, SECONDS);
  }
}
