package io.corral.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SIGINT is not among the signals: a build that runs in the background inherits it as ignored. */
class NoProcessLeftTest {
  @AutoClose private final Processes processes = new Processes("test");

  /** A JVM with one running child and one frozen one. */
  public static final class Parent {
    private Parent() {}

    public static void main(String[] arguments) throws InterruptedException {
      Processes children = new Processes("test");
      new RedisServer(children);
      new RedisServer(children).process().signal("STOP");
      System.out.println("started");
      new CountDownLatch(1).await();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "KILL"})
  void childrenEndWithTheirJvm(String signal) {
    assertFamilyEnds(processes.start("parent", Jvm.command(Jvm.classpath(), Parent.class)), signal);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "KILL"})
  void childrenAndGrandchildrenEndWithTheirScript(String signal) {
    assertFamilyEnds(script("supervise sh -c 'sleep 600 & echo started; wait'"), signal);
  }

  @Test
  void failedStepEndsTheScriptWithItsStatus() {
    assertThat(script("supervise sh -c 'exit 7'; exit 0").awaitExit()).isEqualTo(7);
  }

  private Child script(String body) {
    String common = Checkout.resolve("scripts/common.sh").toString();
    return processes.start("script", List.of("bash", "-c", ". \"$1\"; " + body, "script", common));
  }

  private static void assertFamilyEnds(Child parent, String signal) {
    parent.await("has started its children", () -> parent.output().contains("started"));
    List<ProcessHandle> family = parent.handle().descendants().toList();
    assertThat(family).hasSizeGreaterThan(1);

    parent.signal(signal);

    // An orphan that has ended counts as alive until it is reaped, but it has no command.
    Wait.until(
        "all have ended",
        () -> family.stream().allMatch(process -> process.info().command().isEmpty()));
  }
}
