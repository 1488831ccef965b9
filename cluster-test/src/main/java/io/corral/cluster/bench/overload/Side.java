package io.corral.cluster.bench.overload;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.cluster.http.NodeStatus;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.Json;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * One of the two JVMs under test, as the driver sees it. Its methods block.
 *
 * @param client sends each request on a new connection, as a probe does
 * @param orders the port of the {@link Orders} that load it
 * @param own the port on which it gives its status
 */
record Side(boolean java, Child process, HttpClient client, int orders, int own, int gauge) {
  String name() {
    return java ? "application" : "node";
  }

  <T> T order(Class<T> answer, String command) {
    return Json.decodeValue(get(orders, command), answer);
  }

  Gauge.Reading read(boolean collect) {
    return Json.decodeValue(get(gauge, collect ? "/collect" : "/"), Gauge.Reading.class);
  }

  NodeStatus status() {
    return new NodeStatus(get(own, java ? "/status" : "/v1/status").toJsonObject());
  }

  /** How often it has lost its lease. */
  long lapses() {
    String text = get(own, java ? "/lapses" : "/metrics").toString();
    String line =
        text.lines()
            .filter(each -> java || each.startsWith("corral_lease_lapses_total"))
            .findFirst()
            .orElseThrow();
    return Math.round(Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)));
  }

  /** The bytes that its budget counts for work in flight, by use, where there are any. */
  Map<String, Object> work() {
    Map<String, Object> uses =
        new TreeMap<>(status().json().getJsonObject("memory").getJsonObject("byUse").getMap());
    // The status that tells this is a report itself.
    uses.keySet().removeAll(Set.of("tiers", "bookkeeping", "reports"));
    uses.values().removeIf(bytes -> ((Number) bytes).longValue() == 0);
    return uses;
  }

  /** Throws unless the answer is 200. */
  Buffer get(int port, String path) {
    Future<Buffer> answer =
        client
            .request(HttpMethod.GET, port, Ports.LOOPBACK, path)
            .compose(request -> request.send().compose(response -> bodyOf(path, response)));
    try {
      return answer.await(2 * CallCount.PATIENCE.toSeconds(), SECONDS);
    } catch (Exception failure) {
      throw new IllegalStateException(
          "the " + name() + " failed " + path + ": " + failure, failure);
    }
  }

  private static Future<Buffer> bodyOf(String path, HttpClientResponse response) {
    int status = response.statusCode();
    return response
        .body()
        .compose(
            body ->
                status == 200
                    ? succeededFuture(body)
                    : failedFuture(path + " answered " + status + ": " + body));
  }
}
