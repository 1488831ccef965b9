package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Ports;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The command line, in this JVM. */
record Cli(Map<String, String> environment, byte[] input, boolean terminal) {

  /** How a command has ended. */
  record Run(int status, byte[] bytes, String err) {
    String out() {
      return new String(bytes, UTF_8);
    }

    JsonObject json() {
      return new JsonObject(out());
    }

    /** With one space between columns. */
    List<String> lines() {
      return out().lines().map(line -> line.strip().replaceAll(" +", " ")).toList();
    }

    Run exits(int expected) {
      assertThat(status).as("the status after: %s%s", out(), err).isEqualTo(expected);
      return this;
    }

    /** The one line with which it failed. */
    String failure(int expected) {
      assertThat(exits(expected).err).hasLineCount(1);
      return err.strip();
    }
  }

  static Cli at(String url) {
    return new Cli(Map.of("CORRAL_URL", url), new byte[0], false);
  }

  static Cli at(TestNode node) {
    return at(node.node().url());
  }

  /** With nothing at its URL, so a command that sends anything exits with 6. */
  static Cli alone() {
    return at("http://127.0.0.1:" + Ports.free());
  }

  Cli with(String variable, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value);
    return new Cli(more, input, terminal);
  }

  Cli reading(byte[] bytes) {
    return new Cli(environment, bytes, terminal);
  }

  Cli onATerminal() {
    return new Cli(environment, input, true);
  }

  Run ok(String... arguments) {
    return run(arguments).exits(0);
  }

  Run run(String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Shell shell = new Shell(environment, new ByteArrayInputStream(input), out, err, terminal);
    int status = Main.run(shell, UTF_8.name(), arguments);
    return new Run(status, out.toByteArray(), err.toString(UTF_8));
  }
}
