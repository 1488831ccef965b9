package io.corral.cluster.demo;

import static java.util.stream.Collectors.joining;

import io.corral.cluster.http.Endpoint;
import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A real Prometheus on loopback, with the shipped rules. A query that it refuses throws. */
record Prometheus(Child process, Endpoint http) {
  static final String JOB = "demo";

  private static final String CONFIG =
      """
      global: {scrape_interval: 1s, evaluation_interval: 1s}
      rule_files: [%s]
      scrape_configs: [{job_name: %s, static_configs: [{targets: [%s]}]}]
      """;

  static Prometheus scraping(Vertx vertx, Processes processes, List<Endpoint> nodes)
      throws IOException {
    String rules = Json.encode(Checkout.resolve("conf/alerts.yaml").toString());
    String targets =
        nodes.stream()
            .map(node -> Json.encode(URI.create(node.url("/")).getAuthority()))
            .collect(joining(", "));
    Path config =
        Files.writeString(
            processes.directory().resolve("prometheus.yaml"),
            CONFIG.formatted(rules, JOB, targets));
    int port = Ports.free();
    Child process =
        processes.start(
            "prometheus",
            List.of(
                "prometheus",
                "--config.file=" + config,
                "--storage.tsdb.path=" + processes.directory().resolve("prometheus"),
                "--web.listen-address=" + Ports.LOOPBACK + ":" + port));
    Endpoint http = new Endpoint(vertx, port);
    process.await("is ready", () -> Wait.result(http.get("/-/ready").map(true).otherwise(false)));
    return new Prometheus(process, http);
  }

  /** The labels of each series whose value is a number. */
  List<JsonObject> query(String expression) {
    return objects(data("query?query=" + Endpoint.segment(expression)).getJsonArray("result"))
        .stream()
        .filter(series -> !series.getJsonArray("value").getString(1).equals("NaN"))
        .map(series -> series.getJsonObject("metric"))
        .toList();
  }

  List<JsonObject> rules() {
    return objects(data("rules").getJsonArray("groups")).stream()
        .flatMap(group -> objects(group.getJsonArray("rules")).stream())
        .toList();
  }

  static List<JsonObject> objects(JsonArray array) {
    return IntStream.range(0, array.size()).mapToObj(array::getJsonObject).toList();
  }

  private JsonObject data(String request) {
    return Wait.result(http.get("/api/v1/" + request)).body().toJsonObject().getJsonObject("data");
  }
}
