package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.workload.Trace;
import io.corral.testing.Checkout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** What a command line asks of the comparison. Without a trace, {@code trace} is empty. */
record Agenda(
    Set<Contest> contests, Set<Contender> contenders, List<String> trace, boolean profile) {
  private static final String USUAL_TRACE = "../shared/traces/web07.txt.gz";

  static Agenda of(Arguments arguments) {
    Set<Contest> contests = named("argument", arguments.names(), Contest.class, Contest::id);
    boolean profile = arguments.has("--profile");
    if (profile && arguments.has("--json")) {
      throw new IllegalArgumentException(
          "--profile adds to the table, which --json leaves out; give one of them");
    }
    List<String> trace = arguments.trace();
    Path usual = Checkout.resolve(USUAL_TRACE);
    if (trace.isEmpty() && contests.stream().anyMatch(Contest::needsTrace) && Files.exists(usual)) {
      trace = Trace.read(usual);
    }
    Agenda plan = new Agenda(contests, contenders(arguments), trace, profile);
    plan.checkThatSomethingRuns();
    return plan;
  }

  static Set<Contender> contenders(Arguments arguments) {
    return named("contender", arguments.only(), Contender.class, Contender::id);
  }

  boolean lacksTraceFor(Contest contest) {
    return contest.needsTrace() && trace.isEmpty();
  }

  private void checkThatSomethingRuns() {
    require(
        Contest::takes,
        "--only names no contender that has these measurements; the invalidations have only Corral and"
            + " floor; only stampede and invalidate have alone; and the traces and stampede lack floor");
    if (profile) {
      require(
          Contest::profiles,
          "--profile leaves out the local hits, jetcache and redisson; add another measurement or contender");
    }
  }

  private void require(BiPredicate<Contest, Contender> fits, String otherwise) {
    List<Contest> fitting =
        contests.stream()
            .filter(each -> contenders.stream().anyMatch(contender -> fits.test(each, contender)))
            .toList();
    if (fitting.isEmpty()) {
      throw new IllegalArgumentException(otherwise);
    }
    if (fitting.stream().allMatch(this::lacksTraceFor)) {
      throw new IllegalArgumentException("there is no trace to replay; give --trace FILE");
    }
  }

  /** Those that the words name, or all if there are none. */
  private static <T extends Enum<T>> Set<T> named(
      String kind, List<String> words, Class<T> type, Function<T, String> id) {
    Set<T> all = EnumSet.allOf(type);
    List<String> ids = all.stream().map(id).toList();
    for (String word : words) {
      if (!ids.contains(word)) {
        throw new IllegalArgumentException(
            "unknown %s \"%s\"; choose from %s, or try --help"
                .formatted(kind, word, String.join(", ", ids)));
      }
    }
    all.removeIf(each -> !words.isEmpty() && !words.contains(id.apply(each)));
    return all;
  }
}
