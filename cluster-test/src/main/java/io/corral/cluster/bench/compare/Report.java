package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Results as text and as JSON. */
final class Report {
  private Report() {}

  /** The ratios that the run has the figures for, to three decimals. */
  static JsonObject ratios(Results results) {
    JsonObject ratios = new JsonObject();
    for (Ratio ratio : Ratio.values()) {
      ratio.of(results).ifPresent(value -> ratios.put(ratio.id(), Math.round(value * 1e3) / 1e3));
    }
    return ratios;
  }

  static JsonObject figures(Results results) {
    JsonObject figures = new JsonObject();
    results
        .samples()
        .forEach(
            (figure, row) -> {
              JsonObject json = new JsonObject();
              row.forEach(
                  (contender, sample) ->
                      json.put(
                          contender.id(),
                          JsonObject.of(
                              "median",
                              sample.median(),
                              "least",
                              sample.least(),
                              "most",
                              sample.most(),
                              "rounds",
                              sample.values())));
              figures.put(figure.id(), json);
            });
    return figures;
  }

  static String table(Results results) {
    List<MarkdownTable> tables = new ArrayList<>(List.of(medians(results)));
    results.profiles().forEach((contest, columns) -> tables.add(profiles(contest, columns)));
    JsonObject ratios = ratios(results);
    if (!ratios.isEmpty()) {
      MarkdownTable table = new MarkdownTable("Ratio of medians", "Result", "Goal");
      for (Ratio ratio : Ratio.values()) {
        if (ratios.containsKey(ratio.id())) {
          table.row(ratio.id(), "" + ratios.getDouble(ratio.id()), ratio.goal());
        }
      }
      tables.add(table);
    }
    return String.join("\n", tables.stream().map(MarkdownTable::toString).toList())
        + distanceOf(results);
  }

  /** The floor makes two round trips, so it shows what the relay really adds to one. */
  private static String distanceOf(Results results) {
    return results
        .median(Figure.FAR_INVALIDATE_MICROS, Contender.FLOOR)
        .flatMap(
            far ->
                results
                    .median(Figure.INVALIDATE_MICROS, Contender.FLOOR)
                    .map(near -> (far - near) / 2))
        .map(
            micros ->
                "%nThe relay added %s microseconds to a round trip.%n"
                    .formatted(MarkdownTable.whole(micros)))
        .orElse("");
  }

  private static MarkdownTable medians(Results results) {
    List<Contender> columns =
        results.samples().values().stream()
            .flatMap(row -> row.keySet().stream())
            .distinct()
            .sorted()
            .toList();
    MarkdownTable table =
        new MarkdownTable(
            "Median (least to most)", columns.stream().map(Contender::label).toList());
    for (Figure figure : results.samples().keySet()) {
      table.row(
          figure.label(),
          columns.stream()
              .map(results.row(figure)::get)
              .map(sample -> sample == null ? "n/a" : sample.spread(figure::format))
              .toList());
      if (figure == Figure.BEAN_NANOS) {
        table.row(
            "Callers share that mutable object",
            columns.stream().map(one -> one.sharesMutableValues() ? "yes" : "no").toList());
      }
    }
    return table;
  }

  private static MarkdownTable profiles(
      Contest contest, Map<Contender, Map<String, Double>> columns) {
    MarkdownTable table =
        new MarkdownTable(
            contest.id() + " (processor microseconds each)",
            columns.keySet().stream().map(Contender::label).toList());
    for (String cost : columns.values().iterator().next().keySet()) {
      table.row(
          cost,
          columns.values().stream()
              .map(micros -> MarkdownTable.decimal(micros.getOrDefault(cost, 0.0)))
              .toList());
    }
    return table;
  }
}
