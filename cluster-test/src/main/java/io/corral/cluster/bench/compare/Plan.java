package io.corral.cluster.bench.compare;

import static java.util.stream.Collectors.joining;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.workload.Trace;
import io.corral.testing.Checkout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the command line asks for. Without a trace, {@code trace} is empty. */
record Plan(
    Set<Measurement> measurements,
    Set<Contender> contenders,
    int rounds,
    OptionalInt warmups,
    List<String> trace,
    boolean json,
    boolean profile,
    boolean correctness) {

  private static final int ROUNDS = 5;
  private static final String USUAL_TRACE = "../shared/traces/web07.txt.gz";

  static Plan parse(String... arguments) {
    Set<Measurement> measurements = EnumSet.noneOf(Measurement.class);
    Set<Contender> contenders = EnumSet.allOf(Contender.class);
    int rounds = ROUNDS;
    OptionalInt warmups = OptionalInt.empty();
    List<String> trace = List.of();
    boolean json = false;
    boolean profile = false;
    boolean correctness = false;
    for (Deque<String> words = new ArrayDeque<>(List.of(arguments)); !words.isEmpty(); ) {
      String word = words.remove();
      switch (word) {
        case "correctness" -> correctness = true;
        case "--json" -> json = true;
        case "--profile" -> profile = true;
        case "--rounds" -> rounds = number(word, value(word, words), 1);
        case "--warmups" -> warmups = OptionalInt.of(number(word, value(word, words), 0));
        case "--trace" -> trace = Trace.read(Path.of(value(word, words)));
        case "--only" -> {
          contenders.clear();
          for (String id : value(word, words).split(",", -1)) {
            contenders.add(named("contender", id, Contender.values(), Contender::id));
          }
        }
        default -> measurements.add(named("argument", word, Measurement.values(), Measurement::id));
      }
    }
    if (json && profile) {
      throw new IllegalArgumentException(
          "--profile adds to the table, which --json leaves out; give one of them");
    }
    if (correctness) {
      checkCorrectness(List.of(arguments), measurements, contenders);
    } else if (measurements.isEmpty()) {
      measurements.addAll(List.of(Measurement.values()));
    }
    Path usual = Checkout.resolve(USUAL_TRACE);
    if (trace.isEmpty() && measurements.contains(Measurement.TRACE) && Files.exists(usual)) {
      trace = Trace.read(usual);
    }
    Plan plan =
        new Plan(measurements, contenders, rounds, warmups, trace, json, profile, correctness);
    if (!correctness) {
      plan.checkThatSomethingRuns();
    }
    return plan;
  }

  boolean lacksTraceFor(Measurement measurement) {
    return measurement == Measurement.TRACE && trace.isEmpty();
  }

  private static void checkCorrectness(
      List<String> arguments, Set<Measurement> measurements, Set<Contender> contenders) {
    if (!measurements.isEmpty()
        || arguments.stream().anyMatch(word -> word.startsWith("--") && !word.equals("--only"))) {
      throw new IllegalArgumentException("correctness takes only --only; run the rest apart");
    }
    if (contenders.equals(Set.of(Contender.FLOOR))) {
      throw new IllegalArgumentException("correctness leaves out floor; add another contender");
    }
  }

  private void checkThatSomethingRuns() {
    require(
        Measurement::takes,
        "--only names no contender that has these measurements; invalidate has corral and floor,"
            + " and trace and stampede have all but floor");
    if (profile) {
      require(
          Measurement::profiles,
          "--profile leaves out hit, jetcache and redisson; add another measurement or contender");
    }
  }

  private void require(BiPredicate<Measurement, Contender> fits, String otherwise) {
    List<Measurement> fitting =
        measurements.stream()
            .filter(each -> contenders.stream().anyMatch(contender -> fits.test(each, contender)))
            .toList();
    if (fitting.isEmpty()) {
      throw new IllegalArgumentException(otherwise);
    }
    if (fitting.stream().allMatch(this::lacksTraceFor)) {
      throw new IllegalArgumentException("there is no trace to replay; give --trace FILE");
    }
  }

  private static String value(String option, Deque<String> words) {
    if (words.isEmpty()) {
      throw new IllegalArgumentException(option + " needs a value; try --help");
    }
    return words.remove();
  }

  private static int number(String option, String value, int least) {
    if (!value.matches("[0-9]{1,4}") || Integer.parseInt(value) < least) {
      throw new IllegalArgumentException(
          option + " is \"" + value + "\"; give a whole number from " + least + " to 9999");
    }
    return Integer.parseInt(value);
  }

  private static <T> T named(String kind, String word, T[] all, Function<T, String> id) {
    return Stream.of(all)
        .filter(each -> id.apply(each).equals(word))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "unknown "
                        + kind
                        + " \""
                        + word
                        + "\"; choose from "
                        + Stream.of(all).map(id).collect(joining(", "))
                        + ", or try --help"));
  }
}
