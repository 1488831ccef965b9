package io.corral.node;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The command in a JVM of its own. */
@ExtendWith(VertxExtension.class)
class MainTest {
  @TempDir Path directory;
  private Process process;

  @AfterEach
  void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  @Test
  void helpDescribesTheCommand() throws Exception {
    run("node", "--help");

    assertThat(exitStatus()).isZero();
    assertThat(output()).contains("Usage: corral node", "FILE");
  }

  @Test
  void aMistypedArgumentPointsToTheHelp() throws Exception {
    run("node", "--prot", "node.yaml");

    assertThat(refusal()).isEqualTo("Unknown option: '--prot'; see corral node --help");
  }

  @Test
  void aMissingFileIsNamed() throws Exception {
    run("node", "nowhere.yaml");

    assertThat(refusal()).isEqualTo("nowhere.yaml: no such file");
  }

  @Test
  void anUnknownHostIsNamed() throws Exception {
    runNode("http: {host: nowhere.invalid}");

    assertThat(refusal())
        .startsWith("node.yaml: http.host is \"nowhere.invalid\", which is unknown");
  }

  @Test
  void aTakenHttpPortIsNamed() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      runNode("http: {port: " + taken.getLocalPort() + "}");

      assertThat(refusal()).contains("http cannot listen on 127.0.0.1:" + taken.getLocalPort());
    }
  }

  @Test
  void aTakenClusterPortIsNamed() throws Exception {
    try (RedisServer redis = new RedisServer()) {
      runNode(
          "{namespace: a, redis: '%s', http: {port: 0}, cluster: {port: %d}}"
              .formatted(redis.url(), redis.port()));

      assertThat(refusal()).contains("cluster cannot listen on 127.0.0.1:" + redis.port());
    }
  }

  @Test
  void aWrongRedisPasswordIsNamedButNotShown() throws Exception {
    try (RedisServer redis = new RedisServer("--requirepass", "right")) {
      runNode(
          "{namespace: a, redis: 'redis://:hunter2@127.0.0.1:%d', http: {port: 0}}"
              .formatted(redis.port()));

      assertThat(refusal()).contains("refused the user or password").doesNotContain("hunter2");
      assertThat(output()).doesNotContain("hunter2");
    }
  }

  @Test
  void onSigtermTheReadsUnderWayAreAnswered(Vertx vertx) throws Exception {
    Site site = new Site(vertx);
    Client client = new Client(Ports.free());
    runNode(
        "{http: {port: %d}, caches: {page: {ttl: 1h, loadTimeout: 1m, loader: {url: '%s/{key}'}}}}"
            .formatted(client.port(), site.url()));
    Await.until(() -> assertThat(output()).contains("Ready at http://127.0.0.1:" + client.port()));
    CompletableFuture<HttpServerResponse> load = site.hold("/slow");

    try (Socket read = client.open(client.head("GET", Client.entry("page", "slow")))) {
      HttpServerResponse origin = load.join();
      process.destroy();
      Await.until(
          () ->
              assertThatThrownBy(() -> client.get("/health/live"))
                  .isInstanceOf(UncheckedIOException.class));
      origin.end("late");

      assertThat(Client.read(read).body()).isEqualTo("late");
    }
    assertThat(exitStatus()).isEqualTo(143);
    assertThat(output()).contains("INFO Stopped").doesNotContain("did not close");
    assertThat(directory.resolve("err")).isEmptyFile();
  }

  @Test
  void aValueSentToAFileKeepsItsBytes(Vertx vertx) throws Exception {
    Site site = new Site(vertx);
    byte[] value = {0x1b, '[', '2', 'J', (byte) 0xff, 0, '\r'};
    site.on("/1", asked -> asked.response().end(Buffer.buffer(value)));
    try (TestNode node = lockedNode(site)) {
      run("get", "page", "1", "--url", node.node().url());

      assertThat(exitStatus()).isZero();
      assertThat(directory.resolve("out")).hasBinaryContent(value);
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "On macOS, arguments are always read as UTF-8.")
  void aKeyThatThePosixLocaleWouldChangeIsRefused() throws Exception {
    // The shell makes the bytes, which this JVM's own locale might not.
    String withKey = "LC_ALL=C exec \"$@\" \"$(printf 'caf\\303\\251')\"";
    run(
        List.of("sh", "-c", withKey, "sh"),
        "get",
        "--url",
        "http://127.0.0.1:" + Ports.free(),
        "page");

    assertThat(refusal()).contains("cannot be read exactly", "LC_ALL=C.UTF-8");
    assertThat(exitStatus()).isEqualTo(2);
  }

  @Test
  void aLogRecordIsOneLineWithoutAStackTrace() {
    LogRecord record = new LogRecord(Level.WARNING, "first\r\nsecond");
    record.setThrown(new IOException("third\nfourth"));

    assertThat(new Logging.OneLine().format(record))
        .hasLineCount(1)
        .contains("Z WARNING first second: third", "IOException");
  }

  private static TestNode lockedNode(Site site) {
    return TestNode.start(
        "{http: {port: 0, token: hunter2}, caches: {page: {ttl: 1h, loadTimeout: 1m, loader: {url: '%s/{key}'}}}}"
            .formatted(site.url()));
  }

  private void runNode(String yaml) throws IOException {
    Files.writeString(directory.resolve("node.yaml"), yaml);
    run("node", "node.yaml");
  }

  private void run(String... arguments) throws IOException {
    run(List.of(), arguments);
  }

  private void run(List<String> launcher, String... arguments) throws IOException {
    // With a hosts file of its own, the JVM asks no name server.
    Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost\n");
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Djdk.net.hosts.file=" + hosts, "-XX:TieredStopAtLevel=1"));
    command.addAll(
        List.of("-Dsun.misc.unsafe.memory.access=allow", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-cp", NodeProcess.classPath(), Main.class.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(directory.resolve("out").toFile())
            .redirectError(directory.resolve("err").toFile());
    // The JVM announces these on standard error.
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    builder.environment().put(NodeClient.TOKEN_VARIABLE, "hunter2");
    process = builder.start();
  }

  private int exitStatus() throws InterruptedException {
    assertThat(process.waitFor(60, SECONDS)).as("the command ended").isTrue();
    return process.exitValue();
  }

  private String output() throws IOException {
    return Files.readString(directory.resolve("out"));
  }

  /** The one line with which the command failed. */
  private String refusal() throws Exception {
    assertThat(exitStatus()).isNotZero();
    List<String> lines = Files.readAllLines(directory.resolve("err"));
    assertThat(lines).hasSize(1);
    return lines.get(0);
  }
}
