package io.corral.cluster.bench.compare;

import static java.util.stream.Collectors.joining;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.contenders.Shape;
import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.Rotation;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.net.Distance;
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
 * collector and compilers. It repeats a contest until its compilers have nearly come to rest, or
 * the contest's time for that is up, and only then do its rounds count. A wrong answer ends the
 * run.
 */
final class Turns implements AutoCloseable {
  /** A contender is warm once its compilers work for less than this part of a round. */
  private static final int COMPILING_WHEN_WARM = 10;

  private static final int MOST_WARM_UPS = 60;

  private final Run run;
  private final Map<Contender, Team> teams = new EnumMap<>(Contender.class);
  private final Results results = new Results();
  private final Agenda plan;
  private final Distance distance = new Distance();

  private Turns(Run run) {
    this.run = run;
    plan = Agenda.of(run.arguments());
  }

  static Results take(Run run) {
    try (Turns turns = new Turns(run)) {
      turns.plan.contests().forEach(turns::measure);
      return turns.results;
    }
  }

  private void measure(Contest contest) {
    if (plan.lacksTraceFor(contest)) {
      System.err.println(
          "There is no trace, so " + contest.id() + " is left out; give --trace FILE.");
      return;
    }

    List<Contender> order =
        plan.contenders().stream()
            .filter(contest::takes)
            .filter(one -> !run.arguments().has("--json") || contest.isInARatio(one))
            .toList();
    order.forEach(contender -> prepare(contest, contender));
    Arguments arguments = run.arguments();
    Rotation rounds =
        new Rotation(
            arguments.number("--warmups", MOST_WARM_UPS),
            arguments.number("--rounds", contest.rounds()));
    Map<Contender, Duration> warmed = new EnumMap<>(Contender.class);
    rounds.rotate(
        order,
        (contender, round) -> {
          if (round > 0) {
            Map<Figure, Double> figures = round(contest, contender, plan.trace(), Watch.NONE);
            print(contest, round + " of " + rounds.counted(), contender, figures);
            figures.forEach((figure, value) -> results.add(figure, contender, value));
          } else if (warmed
                  .getOrDefault(contender, Duration.ZERO)
                  .compareTo(contest.longestWarmUp())
              < 0) {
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
    if (contest.isFar()) {
      team(contender).moveAcross(distance, run);
    }
    switch (contest) {
      case HIT, NESTED, BEAN -> {}
      case TRACE, FAR_TRACE, STAMPEDE -> team(contender);
      case REDIS -> RedisRound.OF_RECORDS.prepare(team(contender));
      case LARGE -> RedisRound.OF_LARGE_TEXT.prepare(team(contender));
      case INVALIDATE, FAR_INVALIDATE -> InvalidationRound.prepare(team(contender));
    }
  }

  /** Returns how long the round took, or all the time for warming up if no more is needed. */
  private Duration warmUp(Contest contest, Contender contender) {
    // The slowest would spend all of its time for warming up on one whole replay.
    List<String> half = plan.trace().subList(0, (plan.trace().size() + 1) / 2);

    Duration before = team(contender).compiling();
    long start = System.nanoTime();
    print(contest, "warm-up", contender, round(contest, contender, half, Watch.NONE));
    Duration took = Duration.ofNanos(System.nanoTime() - start);
    boolean warm =
        team(contender).compiling().minus(before).compareTo(took.dividedBy(COMPILING_WHEN_WARM))
            < 0;
    return warm ? contest.longestWarmUp() : took;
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
        "%-14s %-9s %-12s %s%n",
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
      case HIT -> HitRound.run(run.processes(), contender, Shape.FLAT);
      case NESTED -> HitRound.run(run.processes(), contender, Shape.NESTED);
      case BEAN -> HitRound.run(run.processes(), contender, Shape.BEAN);
      case TRACE ->
          TraceRound.run(team(contender), trace, Figure.TRACE_MILLIS, Figure.TRACE_LOADS, watch);
      case FAR_TRACE ->
          TraceRound.run(
              team(contender), trace, Figure.FAR_TRACE_MILLIS, Figure.FAR_TRACE_LOADS, watch);
      case REDIS ->
          Map.of(Figure.REDIS_RATE, RedisRound.OF_RECORDS.run(team(contender), 1, watch).reads());
      case LARGE ->
          Map.of(
              Figure.LARGE_RATE, RedisRound.OF_LARGE_TEXT.run(team(contender), 1, watch).reads());
      case STAMPEDE -> StampedeRound.run(team(contender), watch);
      case INVALIDATE ->
          Map.of(Figure.INVALIDATE_MICROS, InvalidationRound.run(team(contender), watch));
      case FAR_INVALIDATE ->
          Map.of(Figure.FAR_INVALIDATE_MICROS, InvalidationRound.run(team(contender), watch));
    };
  }

  private Team team(Contender contender) {
    return teams.computeIfAbsent(
        contender, absent -> new Team(run, contender, new RedisServer(run.processes())));
  }

  @Override
  public void close() {
    teams.values().forEach(Team::close);
    distance.close();
  }
}
