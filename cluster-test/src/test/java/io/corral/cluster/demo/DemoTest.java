package io.corral.cluster.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.HttpOrigin;
import io.corral.cluster.nodes.NodeScript;
import io.corral.cluster.workload.SkewedKeys;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("it counts loads exactly, which holds only while no arbiter is starved of a core")
class DemoTest {
  @AutoClose private final Processes processes = new Processes("test");

  @Test
  void replaysATraceWithOneLoadAKeyThenKeepsTrafficFlowingAndLeavesNoProcess() throws IOException {
    List<String> keys = new ArrayList<>(SkewedKeys.generate(897, 200));
    keys.addAll(List.of("a/b?c#d", "50%+é", "A/B?C#D"));

    Child demo = start(keys.stream().map(key -> "get " + key).toList(), "-Ddemo.keep=true");
    demo.await("has printed its addresses", () -> demo.output().contains("Ctrl-C stops"));
    List<ProcessHandle> started = demo.handle().descendants().toList();

    assertThat(demo.output())
        .contains("Correct answers: 300. Loads: 1.")
        .contains("Node 1 answers revision 2", "Node 2 answers revision 2")
        .contains("Node 3 answers revision 2")
        .containsPattern("Correct answers: 900, in .* s. Loads: " + Set.copyOf(keys).size() + "\\.")
        .doesNotContain("\r");
    awaitTrafficAtThePrintedAddresses(demo);
    demo.stop();
    assertThat(started).isNotEmpty().noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void endsByItselfWithStatusZeroAndLeavesNoProcess() throws IOException {
    Child demo = start(List.of("get 1"));
    demo.await("has started its nodes", () -> demo.output().contains("Every answer"));
    List<ProcessHandle> started = demo.handle().descendants().toList();

    assertThat(demo.awaitExit()).as(demo::output).isZero();
    assertThat(started).isNotEmpty().noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void badLineIsReportedBeforeAnythingStarts() throws IOException {
    Child demo = start(List.of("get 1", "put 2"));

    assertThat(demo.awaitExit()).isEqualTo(2);
    assertThat(demo.output()).contains("line 2 is \"put 2\"").doesNotContain("Starting", "\tat ");
  }

  @Test
  void staleAnswerFailsTheReplay() {
    Vertx vertx = Vertx.vertx();
    try {
      HttpOrigin origin = HttpOrigin.start(vertx);
      String old = origin.current("1").toJson().encode();
      int port = Ports.free();
      Wait.result(
          vertx
              .createHttpServer()
              .requestHandler(
                  get -> get.response().putHeader("Cache-Status", "x; detail=local").end(old))
              .listen(port, Ports.LOOPBACK));
      origin.edit("1");
      CheckedReads reads = new CheckedReads(origin, List.of(new Endpoint(vertx, port)));
      Replay replay = new Replay(vertx.getOrCreateContext(), reads, List.of("1"));

      assertThatIllegalStateException()
          .isThrownBy(() -> replay.run(1, answered -> {}))
          .withMessageContaining("wrong answer: node 1 gave " + old);
    } finally {
      Wait.result(vertx.close());
    }
  }

  private static void awaitTrafficAtThePrintedAddresses(Child demo) {
    List<Integer> ports =
        Pattern.compile("Node \\d: http://127.0.0.1:(\\d+)")
            .matcher(demo.output())
            .results()
            .map(match -> Integer.valueOf(match.group(1)))
            .toList();

    assertThat(ports).hasSize(3);
    assertThat(demo.output()).contains("Status page: http://127.0.0.1:" + ports.get(0) + "/");
    Vertx vertx = Vertx.vertx();
    try {
      for (int port : ports) {
        Endpoint node = new Endpoint(vertx, port);
        long before = count(node, "product", "get_origin");
        demo.await(
            "reads and writes on every node",
            () ->
                count(node, "product", "get_origin") > before + 5
                    && count(node, "viewed", "write_confirmed") > 0);
      }
    } finally {
      Wait.result(vertx.close());
    }
  }

  private static long count(Endpoint node, String cache, String name) {
    JsonObject caches = NodeScript.status(node).json().getJsonObject("caches");
    return caches.getJsonObject(cache).getJsonObject("counts").getLong(name);
  }

  /** Not through its script, which would rebuild the classes that this test is running from. */
  private Child start(List<String> lines, String... properties) throws IOException {
    Path trace = Files.write(processes.directory().resolve("trace.txt"), lines);
    List<String> command = new ArrayList<>(Jvm.command(Jvm.classpath(), Demo.class));
    command.add(1, "-Ddemo.trace=" + trace);
    command.addAll(1, List.of(properties));
    return processes.start("demo", command);
  }
}
