package io.corral.cluster.nodes;

import io.corral.Source;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.http.Product;
import io.corral.cluster.programs.Progress;
import io.corral.testing.Child;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A JVM that runs one of the {@code programs}, and the commands that a test gives it. */
public record Program(String name, Child process, int port, Endpoint commands) {
  public record Answer(Product value, Source source) {
    static Answer of(Object reply) {
      JsonObject json = (JsonObject) reply;
      return new Answer(
          json.getJsonObject("value").mapTo(Product.class),
          Source.valueOf(json.getString("source")));
    }
  }

  /** Has several callers in each program read the key, all at once. */
  public static List<Answer> readTogether(List<Program> programs, String key, int callersEach) {
    List<Future<List<Answer>>> replies =
        programs.stream().map(program -> program.startReads(key, callersEach)).toList();
    return replies.stream().flatMap(reply -> Wait.result(reply).stream()).toList();
  }

  public Future<List<Answer>> startReads(String key, int callers) {
    return commands
        .get("/get?key=" + key + "&callers=" + callers)
        .map(reply -> reply.body().toJsonArray().stream().map(Answer::of).toList());
  }

  public Answer read(String key) {
    return readTogether(List.of(this), key, 1).get(0);
  }

  /** Reads the key, and returns how long its value has left to live. */
  public Duration remainingTtl(String key) {
    JsonObject answer = call("/get?callers=1&key=" + key).toJsonArray().getJsonObject(0);
    return Duration.ofMillis(answer.getLong("remainingMs"));
  }

  /** Returns once the invalidation has succeeded, and throws if it fails. */
  public void invalidate(String key) {
    call("/invalidate?key=" + key);
  }

  /** Invalidates, and says whether that succeeded rather than went unconfirmed. */
  public boolean confirms(String key) {
    return (Boolean) call("/confirms?key=" + key).toJsonValue();
  }

  /** Invalidates so many keys that nobody reads, all at once, and returns when all have ended. */
  public void flood(int keys) {
    call("/flood?keys=" + keys);
  }

  /** How many members Hazelcast believes that the cluster has. */
  public int members() {
    return (Integer) call("/members").toJsonValue();
  }

  /** Starts reading and writing, and adds what happens to the history in the directory. */
  public void startTraffic(Path history, long seed) {
    call("/traffic/start?seed=" + seed + "&history=" + Endpoint.segment(history.toString()));
  }

  /** Returns once every call of the traffic has ended. */
  public void stopTraffic() {
    call("/traffic/stop");
  }

  public Progress progress() {
    return progress("/traffic/progress");
  }

  /** The progress of the traffic that this command reports on. */
  public Progress progress(String command) {
    return call(command).toJsonObject().mapTo(Progress.class);
  }

  public NodeStatus status() {
    return new NodeStatus(call("/status").toJsonObject());
  }

  /** The sum of a Micrometer counter of one cache, over its other labels. */
  public long count(String meter, String cache) {
    return ((Number) call("/count?meter=" + meter + "&cache=" + cache).toJsonValue()).longValue();
  }

  public void awaitReady() {
    process.awaitPort(port);
  }

  public Buffer call(String command) {
    return Wait.result(commands.get(command)).body();
  }
}
