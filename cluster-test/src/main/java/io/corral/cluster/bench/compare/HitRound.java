package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.contenders.LocalHit;
import io.corral.cluster.bench.contenders.Shape;
import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.Main;

/**
 * One fork of {@link LocalHit}. JMH forks with its own classpath, so it too gets a JVM.
 *
 * <p>A JMH thread reads 10,000 skewed keys for 1.5 s after 6 s of warming up, using the very
 * strings that were stored. Only that thread's allocations count.
 */
final class HitRound {
  private HitRound() {}

  static Map<Figure, Double> run(Processes processes, Contender contender, Shape shape) {
    RedisServer redis = new RedisServer(processes);
    int member = Ports.free();
    JvmAddresses place = new JvmAddresses(0, redis.url(), "hit-" + member, member, member, 0, 0, 0);
    List<String> flags = new ArrayList<>(Launch.flags());
    flags.add("-D" + LocalHit.CONTENDER + "=" + contender.name());
    flags.add("-D" + LocalHit.SHAPE + "=" + shape.name());
    flags.add("-D" + LocalHit.PLACE + "=" + place.text());
    // The clients' threads never end, and JMH would wait for them.
    flags.add("-Djmh.shutdownTimeout=0");
    flags.add("-Djmh.shutdownTimeout.step=0");
    Path file = processes.directory().resolve("hit-" + contender.id() + ".json");
    String method = contender == Contender.FLOOR ? "caffeine" : "contender";
    List<String> command =
        new ArrayList<>(
            Jvm.command(
                Launch.classpath(contender), Main.class, LocalHit.class.getName() + "." + method));
    command.addAll(List.of("-foe", "true", "-rf", "json", "-rff", file.toString()));
    flags.forEach(flag -> command.addAll(List.of("-jvmArgs", flag)));
    Child jmh = processes.start("hit-" + contender.id(), command);
    if (jmh.awaitExit() != 0) {
      jmh.requireAlive();
    }
    redis.kill();
    try {
      JsonObject result = new JsonArray(Files.readString(file)).getJsonObject(0);
      double nanos = result.getJsonObject("primaryMetric").getDouble("score");
      return switch (shape) {
        case NESTED -> Map.of(Figure.NESTED_NANOS, nanos);
        case BEAN -> Map.of(Figure.BEAN_NANOS, nanos);
        default ->
            Map.of(
                Figure.HIT_NANOS,
                nanos,
                Figure.HIT_BYTES,
                total(result, "bytes") / total(result, "reads"));
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static double total(JsonObject result, String counter) {
    return result.getJsonObject("secondaryMetrics").getJsonObject(counter).getDouble("score");
  }
}
