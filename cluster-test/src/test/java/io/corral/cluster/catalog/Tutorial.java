package io.corral.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Checkout;
import io.corral.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Types the tutorial's commands into a shell, and compares what they print with what it shows. */
final class Tutorial {
  private static final Pattern STEP = Pattern.compile("(?ms)^\\$ ([^\\n]+)\\n(.*?)(?=^\\$ |^```)");

  /** The shop's promise, which a loaded machine may break. */
  private static final String PAUSE = "sleep 2; ";

  private final Stack stack;
  private final Path directory;
  private final Deque<MatchResult> steps = new ArrayDeque<>();

  /** With all steps but the killing of a node, which the drill does. */
  Tutorial(Stack stack, Path directory) throws IOException {
    this.stack = stack;
    this.directory = directory;
    STEP.matcher(Files.readString(Checkout.resolve("docs/tutorial.md")))
        .results()
        .filter(step -> !step.group(1).startsWith("kill "))
        .forEach(steps::add);
    assertThat(steps).hasSizeGreaterThan(10);
  }

  /** Stops before the first step that waits in a loop, which is the one for the audit. */
  void followUntilTheAuditWaits() throws IOException, InterruptedException {
    followWhile(command -> !command.startsWith("until "));
  }

  void followToTheEnd() throws IOException, InterruptedException {
    followWhile(command -> true);
  }

  private void followWhile(Predicate<String> wanted) throws IOException, InterruptedException {
    while (!steps.isEmpty() && wanted.test(steps.element().group(1))) {
      MatchResult step = steps.remove();
      String command = step.group(1).replace(PAUSE, "");
      String shown = plain(step.group(2));
      if (step.group(1).startsWith(PAUSE)) {
        Wait.until(command + " prints " + shown, () -> type(command).equals(shown));
      } else {
        assertThat(type(command)).as(command).isEqualTo(shown);
      }
    }
  }

  private String type(String command) throws IOException, InterruptedException {
    Path screen = directory.resolve("screen");
    ProcessBuilder shell =
        new ProcessBuilder("timeout", "" + Wait.TIMEOUT.toSeconds(), "bash", "-c", command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(screen.toFile());
    shell
        .environment()
        .putAll(
            Map.of(
                "SHOP", stack.url(""),
                "NODE1", stack.nodes.get(0).http.url(""),
                "NODE2", stack.nodes.get(1).http.url(""),
                "NODE3", stack.nodes.get(2).http.url(""),
                "MAPPINGS", "" + stack.mappings,
                "DB", stack.postgres.url(),
                "PGPASSWORD", stack.postgres.password(),
                "no_proxy", "*"));
    shell.start().waitFor();
    return plain(Files.readString(screen));
  }

  /** Without what differs from run to run, which is the jitter of lifetimes. */
  private static String plain(String output) {
    return output.replace("\r", "").replaceAll("age=[1-9]\\d*", "age=N").strip();
  }
}
