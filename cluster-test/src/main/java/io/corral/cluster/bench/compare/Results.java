package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.Sample;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The measured rounds of a run. */
final class Results {
  private final Map<Figure, Map<Contender, Sample>> samples = new EnumMap<>(Figure.class);
  private final Map<Contest, Map<Contender, Map<String, Double>>> profiles =
      new EnumMap<>(Contest.class);

  void add(Contest contest, Contender contender, Map<String, Double> profile) {
    profiles
        .computeIfAbsent(contest, first -> new EnumMap<>(Contender.class))
        .put(contender, profile);
  }

  void add(Figure figure, Contender contender, double value) {
    Map<Contender, Sample> row =
        samples.computeIfAbsent(figure, first -> new EnumMap<>(Contender.class));
    List<Double> rounds =
        new ArrayList<>(row.getOrDefault(contender, new Sample(List.of())).values());
    rounds.add(value);
    row.put(contender, new Sample(rounds));
  }

  Map<Figure, Map<Contender, Sample>> samples() {
    return samples;
  }

  /** See {@link Profile#micros}. */
  Map<Contest, Map<Contender, Map<String, Double>>> profiles() {
    return profiles;
  }

  Map<Contender, Sample> row(Figure figure) {
    return samples.getOrDefault(figure, Map.of());
  }

  Optional<Double> median(Figure figure, Contender contender) {
    return Optional.ofNullable(row(figure).get(contender)).map(Sample::median);
  }
}
