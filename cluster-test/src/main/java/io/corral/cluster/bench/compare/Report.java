package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.Machine;
import io.corral.cluster.bench.contenders.Contender;
import io.vertx.core.json.JsonObject;
import java.util.Formatter;
import java.util.Locale;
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
                              sample.rounds())));
              figures.put(figure.id(), json);
            });
    return figures;
  }

  static String table(Results results) {
    Formatter text = new Formatter(Locale.ROOT);
    results
        .samples()
        .forEach(
            (figure, row) -> {
              text.format("%n%-40s %10s %10s %10s%n", figure.label(), "median", "least", "most");
              row.forEach(
                  (contender, sample) ->
                      text.format(
                          "  %-38s %10s %10s %10s%n",
                          figure.label(contender),
                          figure.format(sample.median()),
                          figure.format(sample.least()),
                          figure.format(sample.most())));
            });
    results.profiles().forEach((measurement, columns) -> addProfiles(text, measurement, columns));
    if (!ratios(results).isEmpty()) {
      text.format("%n%-40s %10s   %s%n", "Ratio of medians", "result", "goal");
    }
    for (Ratio ratio : Ratio.values()) {
      ratio
          .of(results)
          .ifPresent(
              value -> text.format("  %-38s %10.3f   %s%n", ratio.id(), value, ratio.goal()));
    }
    return text.format("%n%s", Machine.describe()).toString();
  }

  private static void addProfiles(
      Formatter text, Measurement measurement, Map<Contender, Map<String, Double>> columns) {
    text.format("%n%-40s", measurement.id() + " (processor microseconds each)");
    columns.keySet().forEach(contender -> text.format(" %10s", contender.label()));
    for (String row : columns.values().iterator().next().keySet()) {
      text.format("%n  %-38s", row);
      columns.values().forEach(micros -> text.format(" %,10.1f", micros.get(row)));
    }
    text.format("%n");
  }
}
