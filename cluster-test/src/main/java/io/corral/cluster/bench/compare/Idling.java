package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.contenders.Moment;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.testing.RedisServer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * {@code scripts/bench idle}: how long a node takes to start, and the processor time that it uses
 * when nobody calls.
 *
 * <p>A start is timed in a new JVM, from the first call of the library until it is ready. The first
 * node finds Redis empty, and the other two then start side by side. All read 10,000 keys, and are
 * left alone for 20 s. Then each JVM's processor time is counted for 30 s.
 */
public final class Idling {
  private static final long SETTLING_MICROS = 20_000_000;
  private static final int IDLE_MICROS = 30_000_000;

  private Idling() {}

  public static boolean run(Run run) {
    List<Team> teams = new ArrayList<>();
    try {
      for (Contender contender : Agenda.contenders(run.arguments())) {
        teams.add(new Team(run, contender, new RedisServer(run.processes())));
      }
      for (Team team : teams) {
        team.openCache();
        team.fill(Team.keys("key-", run.scaled(10_000)));
      }
      Moment.await(Moment.now() + run.scaled((int) SETTLING_MICROS));
      print(teams, run.scaled(IDLE_MICROS));
    } finally {
      teams.forEach(Team::close);
    }
    return true;
  }

  private static void print(List<Team> teams, int idleMicros) {
    List<long[]> before = teams.stream().map(team -> ofEachNode(team, "busy")).toList();
    Moment.await(Moment.now() + idleMicros);
    List<long[]> after = teams.stream().map(team -> ofEachNode(team, "busy")).toList();
    MarkdownTable table =
        new MarkdownTable(
            "Contender", "The first start, ms", "A later one, ms", "Idle, of one core");
    for (int at = 0; at < teams.size(); at++) {
      long[] starts = ofEachNode(teams.get(at), "start");
      long[] from = before.get(at);
      long[] to = after.get(at);
      Sample busy =
          Sample.of(IntStream.range(0, to.length).mapToObj(node -> to[node] - from[node]).toList());
      table.row(
          teams.get(at).contender().label(),
          MarkdownTable.whole(starts[0] / 1e3),
          MarkdownTable.whole(Arrays.stream(starts).skip(1).average().orElseThrow() / 1e3),
          MarkdownTable.percent(busy.median() / idleMicros));
    }
    table.print();
  }

  private static long[] ofEachNode(Team team, String command) {
    return team.callAll(command, List.of()).stream().mapToLong(answer -> answer[0]).toArray();
  }
}
