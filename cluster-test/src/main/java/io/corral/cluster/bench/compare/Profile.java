package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.harness.Trio;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * The processor time that a team's JVMs and its Redis spend on an operation, the kernel's share
 * included. The JVMs are sampled by async-profiler, and Redis gives its own account.
 */
final class Profile implements Watch {
  private static final String SAMPLING = "event=cpu,interval=1ms,threads";

  private final Team team;
  private final Path stem;
  private double redisSeconds;
  private long count;

  /** It leaves each node's stacks in a file whose name begins with the stem. */
  Profile(Team team, Path stem) {
    this.team = team;
    this.stem = stem;
  }

  @Override
  public <T> T during(Supplier<T> work, ToLongFunction<T> operations) {
    team.callAll("profiler", List.of((count == 0 ? "start," : "resume,") + SAMPLING));
    redisSeconds -= team.redisSeconds();
    T result = work.get();
    redisSeconds += team.redisSeconds();
    team.callAll("profiler", List.of("stop"));
    count += operations.applyAsLong(result);
    return result;
  }

  /** Microseconds an operation, by what they went to. */
  Map<String, Double> micros() {
    Map<String, Double> micros = new LinkedHashMap<>();
    for (Cost cost : Cost.values()) {
      micros.put(cost.label(), 0.0);
    }
    for (int node = 0; node < Trio.NODES; node++) {
      for (String line : stacksOf(node)) {
        int gap = line.lastIndexOf(' ');
        Cost cost = Cost.of(List.of(line.substring(0, gap).split(";", -1)));
        long nanos = Long.parseLong(line.substring(gap + 1));
        micros.merge(cost.label(), nanos / 1e3 / count, Double::sum);
      }
    }
    micros.put("Redis", redisSeconds * 1e6 / count);
    micros.put("All", micros.values().stream().reduce(0.0, Double::sum));
    return micros;
  }

  /** Each line is the frames, outermost first, and then their nanoseconds. */
  private List<String> stacksOf(int node) {
    Path file = Path.of(stem + "-" + (node + 1) + ".collapsed");
    team.call(node, "profiler", List.of("collapsed,total,file=" + file));
    try {
      return Files.readAllLines(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
