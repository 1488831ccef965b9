package io.corral.cluster.bench.overload;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;
import static java.util.stream.Collectors.joining;

import io.corral.cluster.bench.harness.MarkdownTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Readings of both JVMs' memory over some time. */
final class Memory {
  private static final double MB = 1024 * 1024;

  /** The readings of a busy heap scatter, so a smaller rise of their mean says nothing. */
  private static final double FLAT = 1.1;

  private final boolean collect;
  private final Map<Side, List<Gauge.Reading>> readings = new LinkedHashMap<>();

  Memory(Rig rig, boolean collect) {
    this.collect = collect;
    rig.sides().forEach(side -> readings.put(side, new ArrayList<>()));
  }

  void read() {
    readings.forEach((side, list) -> list.add(side.read(collect)));
  }

  String most(ToLongFunction<Gauge.Reading> figure) {
    return readings.values().stream()
        .map(list -> whole(list.stream().mapToLong(figure).max().orElse(0) / MB))
        .collect(joining(" / "));
  }

  /** Compares the last third of the readings with the middle one. */
  void printTrend(Verdicts verdicts) {
    MarkdownTable table =
        new MarkdownTable("MB in the mix", "Most", "Middle third", "Last third", "Ratio", "Goal");
    readings.forEach(
        (side, list) -> {
          String heap = collect ? "Live heap of the " : "Heap of the ";
          table.row(heap + side.name(), trend(list, Gauge.Reading::heap, verdicts));
          table.row(
              "Direct memory of the " + side.name(), trend(list, Gauge.Reading::direct, verdicts));
        });
    table.print();
  }

  private static List<String> trend(
      List<Gauge.Reading> list, ToLongFunction<Gauge.Reading> figure, Verdicts verdicts) {
    double middle = mean(list.subList(list.size() / 3, 2 * list.size() / 3), figure);
    double last = mean(list.subList(2 * list.size() / 3, list.size()), figure);
    return List.of(
        whole(list.stream().mapToLong(figure).max().orElse(0) / MB),
        whole(middle / MB),
        whole(last / MB),
        decimal(last / middle),
        verdicts.goal("at most " + decimal(FLAT), last <= FLAT * middle));
  }

  private static double mean(List<Gauge.Reading> some, ToLongFunction<Gauge.Reading> figure) {
    return some.stream().mapToLong(figure).average().orElse(0);
  }
}
