package io.corral.cluster.page;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.browser.Browser;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.nodes.NodeScript;
import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A browser, and the nodes and servers that a test starts for it. */
final class Stage implements AutoCloseable {
  final Processes processes = new Processes("page");
  private final Vertx vertx = Vertx.vertx();
  final Browser browser = new Browser(vertx, processes);
  private int commands;

  record Node(Child process, int port, Endpoint http) {
    void awaitReady() {
      process.await("is ready", () -> NodeScript.isReady(http));
    }

    String read(String cache, String key) {
      return Wait.result(http.get(pathOf(cache, key))).body().toString();
    }
  }

  static String pathOf(String cache, String key) {
    return "/v1/caches/" + cache + "/entries/" + Endpoint.segment(key);
  }

  /** Text as a header carries it, in UTF-8. */
  static String header(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  /** Does not wait for it. {@code http} is its options there, besides the port. */
  Node startNode(String http, String rest) throws IOException {
    int port = Ports.free();
    Path file = processes.directory().resolve(port + ".yaml");
    Files.writeString(file, "http: {port: " + port + ", " + http + "}\n" + rest);
    Child process = processes.start("node-" + port, NodeScript.command(file));
    return new Node(process, port, new Endpoint(vertx, port));
  }

  /** Waits until the header's light has this tone, and these words. */
  void awaitLight(String tone, String words) {
    browser.awaitText("#connection." + tone, words);
  }

  /** Waits for the note that has these words, and returns it. */
  String finding(String words) {
    String script =
        """
        return [...document.querySelectorAll("#findings .note")]
            .map(note => note.innerText).find(text => text.includes(arguments[0])) ?? null
        """;
    String[] found = {null};
    Wait.until(
        "a note says: " + words,
        () -> (found[0] = browser.run(script, words).getString("value")) != null);
    return found[0];
  }

  /** Runs the command line against a node, checks its exit status, and returns its output. */
  String command(Node node, int status, String... arguments) {
    List<String> line = new ArrayList<>(List.of(Checkout.resolve("scripts/corral").toString()));
    line.addAll(List.of(arguments));
    line.addAll(List.of("--url", node.http().url("")));
    Child command = processes.start("command-" + ++commands, line);
    assertThat(command.awaitExit()).as(command.output()).isEqualTo(status);
    return command.output();
  }

  HttpServer serve(Handler<HttpServerRequest> handler) {
    return Wait.result(
        vertx.createHttpServer().requestHandler(handler).listen(Ports.free(), Ports.LOOPBACK));
  }

  @Override
  public void close() {
    try (processes) {
      browser.close();
    } finally {
      Wait.result(vertx.close());
    }
  }
}
