package io.corral.cluster.bench.compare;

import static java.util.stream.Collectors.joining;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.process.Processes;
import io.corral.cluster.process.RedisServer;
import io.corral.cluster.process.Wait;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Runs a plan: in each round every contender has one turn, and another of them goes first. */
final class Comparison implements AutoCloseable {
  /** A contender that has spent so long on a measurement sits out its further warm-up rounds. */
  private static final Duration WARM = Duration.ofSeconds(35);

  private final Vertx vertx = Vertx.vertx();
  private final Processes processes = new Processes("bench");
  private final Map<Contender, Team> teams = new EnumMap<>(Contender.class);
  private final Results results = new Results();
  private final Plan plan;

  private Comparison(Plan plan) {
    this.plan = plan;
  }

  static Results run(Plan plan) {
    try (Comparison comparison = new Comparison(plan)) {
      System.err.println("Logs: " + comparison.processes.directory());
      plan.measurements().forEach(comparison::measure);
      return comparison.results;
    }
  }

  private void measure(Measurement measurement) {
    if (measurement == Measurement.TRACE && plan.trace().isEmpty()) {
      System.err.println("There is no trace, so traceVsBestPeer is left out; give --trace FILE.");
      return;
    }
    List<Contender> order =
        new ArrayList<>(plan.contenders().stream().filter(measurement::takes).toList());
    Map<Contender, Duration> spent = new EnumMap<>(Contender.class);
    int warmups = plan.warmups().orElse(measurement.warmups());
    for (int round = -warmups; round < plan.rounds(); round++) {
      for (Contender contender : order) {
        if (round < 0 && spent.getOrDefault(contender, Duration.ZERO).compareTo(WARM) > 0) {
          continue;
        }
        if (measurement != Measurement.HIT) {
          // Starting its JVMs warms nothing.
          team(contender);
        }
        long start = System.nanoTime();
        Map<Figure, Double> figures = round(measurement, contender, round == -warmups, round < 0);
        spent.merge(contender, Duration.ofNanos(System.nanoTime() - start), Duration::plus);
        print(measurement, round, contender, figures);
        if (round >= 0) {
          figures.forEach((figure, value) -> results.add(figure, contender, value));
        }
      }
      Collections.rotate(order, -1);
    }
  }

  private void print(
      Measurement measurement, int round, Contender contender, Map<Figure, Double> figures) {
    System.err.printf(
        "%-10s %-9s %-9s %s%n",
        measurement.id(),
        round < 0 ? "warm-up" : (round + 1) + " of " + plan.rounds(),
        contender.label(),
        new TreeMap<>(figures)
            .entrySet().stream()
                .map(each -> each.getKey().id() + " " + each.getKey().format(each.getValue()))
                .collect(joining(", ")));
  }

  private Map<Figure, Double> round(
      Measurement measurement, Contender contender, boolean first, boolean warmUp) {
    return switch (measurement) {
      case HIT -> HitRound.run(processes, contender);
      // The slowest would spend all of its time for warming up on one whole replay.
      case TRACE -> Rounds.trace(team(contender), warmUp ? firstHalf(plan.trace()) : plan.trace());
      case REDIS -> Rounds.redis(team(contender), first);
      case STAMPEDE -> Rounds.stampedes(team(contender));
      case INVALIDATE -> Rounds.invalidations(team(contender), first);
    };
  }

  private static List<String> firstHalf(List<String> trace) {
    return trace.subList(0, (trace.size() + 1) / 2);
  }

  private Team team(Contender contender) {
    return teams.computeIfAbsent(
        contender, absent -> new Team(vertx, processes, contender, RedisServer.start(processes)));
  }

  @Override
  public void close() {
    try (processes) {
      teams.values().forEach(Team::close);
    } finally {
      Wait.result(vertx.close());
    }
  }
}
