package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * {@code scripts/bench threads}: how Redis hits grow with the event loops that call.
 *
 * <p>Each figure is that of a {@link RedisRound}. JetCache's callers are 64 threads, and Redisson's
 * run on its own, however many event loops the others get. Those keep their one connection, so a
 * second event loop costs the recipe and the floor a hand-over that the first does not.
 */
public final class CallingThreads {
  private CallingThreads() {}

  public static boolean run(Run run) {
    int cores = Runtime.getRuntime().availableProcessors();
    List<Integer> counts =
        IntStream.concat(
                IntStream.iterate(1, few -> few < cores, few -> 2 * few), IntStream.of(cores))
            .boxed()
            .toList();
    MarkdownTable table =
        new MarkdownTable(
            "Contender", "Threads", "Redis hits a second", "Cores busy", "Its loop busy");
    for (Contender contender : Agenda.contenders(run.arguments())) {
      if (Contest.REDIS.takes(contender)) {
        measure(run, contender, counts, table);
      }
    }
    table.print();
    return true;
  }

  private static void measure(
      Run run, Contender contender, List<Integer> counts, MarkdownTable table) {
    List<List<RedisRound.Rate>> rates = new ArrayList<>();
    counts.forEach(threads -> rates.add(new ArrayList<>()));
    try (Team team = new Team(run, contender, new RedisServer(run.processes()))) {
      RedisRound.OF_RECORDS.prepare(team);
      run.rounds()
          .rotate(
              counts,
              (threads, round) -> {
                RedisRound.Rate rate = RedisRound.OF_RECORDS.run(team, threads, Watch.NONE);
                if (round > 0) {
                  rates.get(counts.indexOf(threads)).add(rate);
                }
              });
    }
    for (int at = 0; at < counts.size(); at++) {
      List<RedisRound.Rate> rounds = rates.get(at);
      table.row(
          contender.label(),
          "" + counts.get(at),
          sample(rounds, RedisRound.Rate::reads).spread(),
          MarkdownTable.decimal(sample(rounds, RedisRound.Rate::coresBusy).median()),
          contender == Contender.CORRAL
              ? MarkdownTable.percent(sample(rounds, RedisRound.Rate::loopBusy).median())
              : "n/a");
    }
  }

  private static Sample sample(
      List<RedisRound.Rate> rounds, ToDoubleFunction<RedisRound.Rate> figure) {
    return new Sample(rounds.stream().map(figure::applyAsDouble).toList());
  }
}
