package io.corral.cluster;

import static io.corral.cluster.nodes.Program.readTogether;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.corral.Source;
import io.corral.cluster.http.Product;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.Program.Answer;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Child;
import io.corral.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** One of two JVMs runs under libfaketime, which leaves its monotonic clock alone. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "libfaketime is loaded with LD_PRELOAD")
class WallClockTest {
  /** Less than any error of the clock, so a lifetime that took it in would be over or too long. */
  private static final Duration TTL = Duration.ofMinutes(10);

  private static final ClusterSetup SETUP =
      ClusterSetup.on(RedisKind.STANDALONE).withCache("jitter", 0).withCache("earlyRefresh", false);

  private final Cluster cluster =
      new Cluster("clock", SETUP.withCache("ttl", TTL.toSeconds() + "s"));
  private final Path offsetFile = cluster.processes().directory().resolve("offset");

  @AfterEach
  void stopCluster() {
    cluster.close();
  }

  @Test
  void clockThatIsSlowAndThenJumpsChangesNoInvalidationOrLifetime() throws IOException {
    String library = findLibfaketime();
    setOffset(-15);
    Program right = cluster.nodes(1).get(0);
    Program wrong =
        cluster.addNode(
            List.of(
                "LD_PRELOAD=" + library,
                "FAKETIME_TIMESTAMP_FILE=" + offsetFile,
                "FAKETIME_CACHE_DURATION=1",
                "FAKETIME_DONT_FAKE_MONOTONIC=1",
                // libfaketime ends a JVM's timed waits at once, so that its idle threads spin.
                // These two make each last 20 ms instead, which the JVM takes as a spurious wake.
                "FAKETIME_FORCE_MONOTONIC_FIX=1",
                "FAKETIME_WAIT_MS=20"));
    List<Program> both = cluster.nodes(2);
    long began = System.nanoTime();
    wrong.read("kept");
    right.read("kept");

    for (int minutes : List.of(-15, 15, -60)) {
      jump(wrong, minutes);
      cluster.nodes(2);
      assertEditIsSeen(wrong, right);
      assertEditIsSeen(right, wrong);
      assertLifetime("kept", began, both);
    }
    assertThat(cluster.origin().loads("kept")).isOne();

    cluster.switchTo(SETUP.withCache("ttl", "3s"));
    cluster.nodes(2);
    wrong.read("brief");
    jump(wrong, -120);
    Wait.until(
        "the value expires though the clock went back",
        () -> wrong.read("brief").source() == Source.ORIGIN);
  }

  /** The reader loads the new value, so each clock gets to begin a lifetime. */
  private void assertEditIsSeen(Program writer, Program reader) {
    List<Program> both = List.of(writer, reader);
    readTogether(both, "edited", 1);
    Product edited = cluster.origin().edit("edited");
    long began = System.nanoTime();

    writer.invalidate("edited");

    assertThat(reader.read("edited")).isEqualTo(new Answer(edited, Source.ORIGIN));
    assertThat(writer.read("edited")).isEqualTo(new Answer(edited, Source.REDIS));
    assertLifetime("edited", began, both);
  }

  private static void assertLifetime(String key, long loadedAfter, List<Program> nodes) {
    // A sync that carries Redis's time to a node may take half a second.
    Duration error = Duration.ofSeconds(1);
    for (Program node : nodes) {
      Duration left = node.remainingTtl(key);
      assertThat(left)
          .as("what is left of %s on %s", key, node.name())
          .isBetween(TTL.minusNanos(System.nanoTime() - loadedAfter).minus(error), TTL.plus(error));
    }
  }

  private void jump(Program node, int minutes) throws IOException {
    setOffset(minutes);
    Wait.until(
        "the clock is off by " + minutes + " minutes",
        () -> {
          long theirs = ((Number) node.call("/wallClock").toJsonValue()).longValue();
          return Math.round((theirs - System.currentTimeMillis()) / 60_000.0) == minutes;
        });
  }

  private void setOffset(int minutes) throws IOException {
    Path next = Files.writeString(offsetFile.resolveSibling("next"), "%+dm%n".formatted(minutes));
    Files.move(next, offsetFile, ATOMIC_MOVE);
  }

  /** Asks the wrapper, which cannot run the JVM itself: it would keep the process id. */
  private String findLibfaketime() {
    Child wrapper =
        cluster
            .processes()
            .start("faketime", List.of("env", "faketime", "-m", "now", "printenv", "LD_PRELOAD"));
    assumeTrue(wrapper.awaitExit() == 0, "faketime is not installed");
    return wrapper.output().strip();
  }
}
