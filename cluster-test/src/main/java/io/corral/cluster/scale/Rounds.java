package io.corral.cluster.scale;

import static io.corral.cluster.scale.Table.decimal;
import static io.corral.cluster.scale.Table.whole;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;

/** Lets measurements take turns, so that a slow spell of the machine falls on all of them. */
record Rounds(int warmUps, int counted) {

  /** The figures of one measurement, in ascending order. */
  record Figures(List<Double> sorted) {
    static Figures of(List<Double> figures) {
      return new Figures(figures.stream().sorted().toList());
    }

    double median() {
      return sorted.get(sorted.size() / 2);
    }

    /** The median, and the range. */
    String spread() {
      return "%s (%s–%s)"
          .formatted(whole(median()), whole(sorted.get(0)), whole(sorted.get(sorted.size() - 1)));
    }

    String over(Figures baseline) {
      return decimal(median() / baseline.median());
    }
  }

  List<Figures> interleave(List<? extends DoubleSupplier> measurements) {
    List<List<Double>> figures = new ArrayList<>();
    measurements.forEach(each -> figures.add(new ArrayList<>()));
    for (int round = -warmUps; round < counted; round++) {
      for (int i = 0; i < measurements.size(); i++) {
        double figure = measurements.get(i).getAsDouble();
        if (round >= 0) {
          figures.get(i).add(figure);
        }
      }
    }
    return figures.stream().map(Figures::of).toList();
  }
}
