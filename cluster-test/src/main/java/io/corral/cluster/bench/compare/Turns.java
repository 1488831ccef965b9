package io.corral.cluster.bench.compare;

import static java.util.stream.Collectors.joining;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.Rounds;
import io.corral.cluster.bench.harness.Run;
import io.corral.testing.RedisServer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Runs a plan: in each round every contender has one turn, and another of them goes first.
 *
 * <p>Each contender has its own Redis and three JVMs, with 768MB of heap and the JDK's default
 * collector and compilers. They take turns for five rounds. Each stops warming up once it has spent
 * 35 s on that, which leaves Redisson coldest on the trace. All cache the same immutable record of
 * 1 KB, and a wrong answer ends the run.
 */
final class Turns implements AutoCloseable {
  /** A contender that has spent so long on a contest sits out its further warm-up rounds. */
  private static final Duration WARM = Duration.ofSeconds(35);

  private static final int ROUNDS = 5;

  private final Run run;
  private final Map<Contender, Team> teams = new EnumMap<>(Contender.class);
  private final Results results = new Results();
  private final Plan plan;

  private Turns(Run run) {
    this.run = run;
    plan = Plan.of(run.arguments());
  }

  static Results take(Run run) {
    try (Turns turns = new Turns(run)) {
      turns.plan.contests().forEach(turns::measure);
      return turns.results;
    }
  }

  private void measure(Contest contest) {
    if (plan.lacksTraceFor(contest)) {
      System.err.println("There is no trace, so traceVsBestPeer is left out; give --trace FILE.");
      return;
    }
    List<Contender> order = plan.contenders().stream().filter(contest::takes).toList();
    order.forEach(contender -> prepare(contest, contender));
    Arguments arguments = run.arguments();
    Rounds rounds =
        new Rounds(
            arguments.number("--warmups", contest.warmups()), arguments.number("--rounds", ROUNDS));
    Map<Contender, Duration> warmed = new EnumMap<>(Contender.class);
    rounds.rotate(
        order,
        (contender, round) -> {
          if (round > 0) {
            Map<Figure, Double> figures = round(contest, contender, plan.trace(), Watch.NONE);
            print(contest, round + " of " + rounds.counted(), contender, figures);
            figures.forEach((figure, value) -> results.add(figure, contender, value));
          } else if (warmed.getOrDefault(contender, Duration.ZERO).compareTo(WARM) <= 0) {
            warmed.merge(contender, warmUp(contest, contender), Duration::plus);
          }
        });
    if (plan.profile()) {
      order.stream()
          .filter(contest::profiles)
          .forEach(contender -> profile(contest, contender, rounds.counted()));
    }
  }

  private void prepare(Contest contest, Contender contender) {
    switch (contest) {
      case HIT -> {}
      case TRACE, STAMPEDE -> team(contender);
      case REDIS -> RedisRound.prepare(team(contender));
      case INVALIDATE -> InvalidationRound.prepare(team(contender));
    }
  }

  /** Returns how long the round took. */
  private Duration warmUp(Contest contest, Contender contender) {
    // The slowest would spend all of its time for warming up on one whole replay.
    List<String> half = plan.trace().subList(0, (plan.trace().size() + 1) / 2);
    long start = System.nanoTime();
    print(contest, "warm-up", contender, round(contest, contender, half, Watch.NONE));
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** In rounds of their own, since sampling slows them. */
  private void profile(Contest contest, Contender contender, int rounds) {
    Profile profile =
        new Profile(
            team(contender),
            run.processes().directory().resolve(contest.id() + "-" + contender.id()));
    for (int round = 0; round < rounds; round++) {
      print(contest, "profile", contender, round(contest, contender, plan.trace(), profile));
    }
    results.add(contest, contender, profile.micros());
  }

  private static void print(
      Contest contest, String round, Contender contender, Map<Figure, Double> figures) {
    System.err.printf(
        "%-10s %-9s %-12s %s%n",
        contest.id(),
        round,
        contender.label(),
        new TreeMap<>(figures)
            .entrySet().stream()
                .map(each -> each.getKey().id() + " " + each.getKey().format(each.getValue()))
                .collect(joining(", ")));
  }

  private Map<Figure, Double> round(
      Contest contest, Contender contender, List<String> trace, Watch watch) {
    return switch (contest) {
      case HIT -> HitRound.run(run.processes(), contender);
      case TRACE -> TraceRound.run(team(contender), trace, watch);
      case REDIS -> RedisRound.run(team(contender), watch);
      case STAMPEDE -> StampedeRound.run(team(contender), watch);
      case INVALIDATE -> InvalidationRound.run(team(contender), watch);
    };
  }

  private Team team(Contender contender) {
    return teams.computeIfAbsent(
        contender, absent -> new Team(run, contender, new RedisServer(run.processes())));
  }

  @Override
  public void close() {
    teams.values().forEach(Team::close);
  }
}
