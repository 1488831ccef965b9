package io.corral.cluster.bench.compare;

import static java.util.stream.Collectors.joining;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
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
    if (plan.lacksTraceFor(measurement)) {
      System.err.println("There is no trace, so traceVsBestPeer is left out; give --trace FILE.");
      return;
    }
    List<Contender> order =
        new ArrayList<>(plan.contenders().stream().filter(measurement::takes).toList());
    order.forEach(contender -> prepare(measurement, contender));
    warmUp(measurement, order);
    for (int round = 1; round <= plan.rounds(); round++) {
      for (Contender contender : order) {
        Map<Figure, Double> figures = round(measurement, contender, plan.trace(), Watch.NONE);
        print(measurement, round + " of " + plan.rounds(), contender, figures);
        figures.forEach((figure, value) -> results.add(figure, contender, value));
      }
      Collections.rotate(order, -1);
    }
    if (plan.profile()) {
      order.stream()
          .filter(measurement::profiles)
          .forEach(contender -> profile(measurement, contender));
    }
  }

  private void prepare(Measurement measurement, Contender contender) {
    switch (measurement) {
      case HIT -> {}
      case TRACE, STAMPEDE -> team(contender);
      case REDIS -> Rounds.prepareRedis(team(contender));
      case INVALIDATE -> Rounds.prepareInvalidations(team(contender));
    }
  }

  private void warmUp(Measurement measurement, List<Contender> order) {
    // The slowest would spend all of its time for warming up on one whole replay.
    List<String> half = plan.trace().subList(0, (plan.trace().size() + 1) / 2);
    Map<Contender, Duration> spent = new EnumMap<>(Contender.class);
    for (int left = plan.warmups().orElse(measurement.warmups()); left > 0; left--) {
      for (Contender contender : order) {
        if (spent.getOrDefault(contender, Duration.ZERO).compareTo(WARM) <= 0) {
          long start = System.nanoTime();
          print(measurement, "warm-up", contender, round(measurement, contender, half, Watch.NONE));
          spent.merge(contender, Duration.ofNanos(System.nanoTime() - start), Duration::plus);
        }
      }
    }
  }

  /** In rounds of their own, since sampling slows them. */
  private void profile(Measurement measurement, Contender contender) {
    Profile profile =
        new Profile(
            team(contender),
            processes.directory().resolve(measurement.id() + "-" + contender.id()));
    for (int round = 0; round < plan.rounds(); round++) {
      print(
          measurement, "profile", contender, round(measurement, contender, plan.trace(), profile));
    }
    results.add(measurement, contender, profile.micros());
  }

  private static void print(
      Measurement measurement, String round, Contender contender, Map<Figure, Double> figures) {
    System.err.printf(
        "%-10s %-9s %-9s %s%n",
        measurement.id(),
        round,
        contender.label(),
        new TreeMap<>(figures)
            .entrySet().stream()
                .map(each -> each.getKey().id() + " " + each.getKey().format(each.getValue()))
                .collect(joining(", ")));
  }

  private Map<Figure, Double> round(
      Measurement measurement, Contender contender, List<String> trace, Watch watch) {
    return switch (measurement) {
      case HIT -> HitRound.run(processes, contender);
      case TRACE -> Rounds.trace(team(contender), trace, watch);
      case REDIS -> Rounds.redis(team(contender), watch);
      case STAMPEDE -> Rounds.stampedes(team(contender), watch);
      case INVALIDATE -> Rounds.invalidations(team(contender), watch);
    };
  }

  private Team team(Contender contender) {
    return teams.computeIfAbsent(
        contender, absent -> new Team(vertx, processes, contender, new RedisServer(processes)));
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
