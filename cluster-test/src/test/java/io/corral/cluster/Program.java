package io.corral.cluster;

import io.corral.Source;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.http.Product;
import io.corral.cluster.process.Child;
import io.corral.cluster.process.Wait;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** A JVM that runs one of the {@code programs}, and the commands that a test gives it. */
record Program(Child process, int port, Endpoint commands) {
  record Answer(Product value, Source source) {
    static Answer of(Object reply) {
      JsonObject json = (JsonObject) reply;
      return new Answer(
          json.getJsonObject("value").mapTo(Product.class),
          Source.valueOf(json.getString("source")));
    }
  }

  /** Has several callers in each program read the key, all at once. */
  static List<Answer> readTogether(List<Program> programs, String key, int callersEach) {
    List<Future<Endpoint.Reply>> replies =
        programs.stream()
            .map(program -> program.commands.get("/get?key=" + key + "&callers=" + callersEach))
            .toList();
    return replies.stream()
        .flatMap(reply -> Wait.result(reply).body().toJsonArray().stream())
        .map(Answer::of)
        .toList();
  }

  Answer read(String key) {
    return readTogether(List.of(this), key, 1).get(0);
  }

  /** Returns once the invalidation has succeeded, and throws if it fails. */
  void invalidate(String key) {
    call("/invalidate?key=" + key);
  }

  NodeStatus status() {
    return new NodeStatus(call("/status").toJsonObject());
  }

  /** The sum of a Micrometer counter of one cache, over its other labels. */
  long count(String meter, String cache) {
    return ((Number) call("/count?meter=" + meter + "&cache=" + cache).toJsonValue()).longValue();
  }

  void awaitReady() {
    process.awaitPort(port);
  }

  private Buffer call(String command) {
    return Wait.result(commands.get(command)).body();
  }
}
