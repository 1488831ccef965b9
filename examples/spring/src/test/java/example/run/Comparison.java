package example.run;

import io.corral.testing.Jvm;
import io.corral.testing.Processes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Measures the same shop with Corral, with Spring's Caffeine cache and with its Redis cache. */
final class Comparison {
  private static final double GOAL = 1.5;
  private static final int EDITS = 50;
  private static final int OVERTAKEN_LOADS = 10;
  private static final int WARM_UP_ROUNDS = 4;
  private static final int ROUNDS = 11;
  private static final int WARM_UP_MILLIS = 1000;
  private static final int TURN_MILLIS = 200;
  private static final List<String> VALUES = List.of("record", "bean");

  /** Of the instances whose hits are timed. The others do without the optimizing compiler. */
  private static final List<String> TIMED_JVM = List.of("-Xms512m", "-Xmx512m", "-XX:+UseG1GC");

  private record Measured(Pair pair, String value) {}

  private final Pair corral;
  private final Pair caffeine;
  private final List<Pair> pairs;
  private final Map<Measured, List<Hits.Timing>> timings = new HashMap<>();

  private Comparison(Pair corral, Pair caffeine, Pair redis) {
    this.corral = corral;
    this.caffeine = caffeine;
    this.pairs = List.of(corral, caffeine, redis);
  }

  /** Returns the script's exit status. Each cache has the shop's ttl, and Caffeine a bound too. */
  static int run(Processes run, Database database, List<String> properties) {
    BiFunction<String, List<String>, Pair> start =
        (name, own) -> {
          String[] arguments =
              Stream.concat(properties.stream(), own.stream()).toArray(String[]::new);
          return new Pair(
              run,
              name,
              Jvm.command(TIMED_JVM, Jvm.classpath(), Hits.class, arguments),
              Jvm.command(Jvm.classpath(), Hits.class, arguments),
              database);
        };
    return new Comparison(
            start.apply("Corral", List.of()),
            start.apply(
                "Caffeine",
                List.of(
                    "--spring.cache.type=caffeine",
                    "--spring.cache.caffeine.spec=maximumSize=100000,expireAfterWrite=10m")),
            start.apply(
                "Redis",
                List.of("--spring.cache.type=redis", "--spring.cache.redis.time-to-live=10m")))
        .measure();
  }

  private int measure() {
    System.out.println();
    row("", pair -> pair.name);
    long loads = count("Loads for " + Pair.CALLERS + " callers on two instances", Pair::stampede);
    long stale =
        count(
            "Stale of " + EDITS + " reads, after an edit on the other instance",
            pair -> stale(EDITS, () -> Stream.of(pair.priceAfterEdit())));
    String overtaken = "Stale of " + 2 * OVERTAKEN_LOADS + " reads, after a load overtaken on ";
    stale +=
        count(
            overtaken + "its instance",
            pair -> stale(OVERTAKEN_LOADS, () -> pair.pricesAfterOvertakenLoad(pair.first)));
    stale +=
        count(
            overtaken + "the other",
            pair -> stale(OVERTAKEN_LOADS, () -> pair.pricesAfterOvertakenLoad(pair.second)));

    timeHits();
    for (String value : VALUES) {
      row(
          "A hit of a " + value + ", median ns",
          pair -> whole(median(pair, value, Hits.Timing::nanos)));
      row("  fastest and slowest turn", pair -> range(sorted(pair, value, Hits.Timing::nanos)));
      row(
          "  bytes that its thread allocates",
          pair -> whole(median(pair, value, Hits.Timing::bytes)));
    }

    System.out.println();
    boolean correct = goal("One load", loads == 1);
    correct &= goal("No stale read", stale == 0);
    boolean fast = true;
    for (String value : VALUES) {
      double ratio =
          median(corral, value, Hits.Timing::nanos) / median(caffeine, value, Hits.Timing::nanos);
      fast &=
          goal(
              String.format(
                  Locale.ROOT,
                  "A hit of a %s within %.1f times Caffeine's: %.2f",
                  value,
                  GOAL,
                  ratio),
              ratio <= GOAL);
    }
    return !correct ? 1 : fast ? 0 : 3;
  }

  /** The caches take turns, so that whatever else the machine does slows them alike. */
  private void timeHits() {
    for (Pair pair : pairs) {
      pair.first.get("/hits/fill", Long.class).join();
    }
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      for (String value : VALUES) {
        for (Pair pair : pairs) {
          String path = "/hits/" + value + "?millis=" + (round < 0 ? WARM_UP_MILLIS : TURN_MILLIS);
          Hits.Timing timing = pair.first.get(path, Hits.Timing.class).join();
          if (round >= 0) {
            if (timing.loads() > 0) {
              throw new IllegalStateException(pair.name + " loaded while its hits were timed");
            }
            timingsOf(pair, value).add(timing);
          }
        }
      }
    }
  }

  private List<Hits.Timing> timingsOf(Pair pair, String value) {
    return timings.computeIfAbsent(new Measured(pair, value), first -> new ArrayList<>());
  }

  private double[] sorted(Pair pair, String value, ToDoubleFunction<Hits.Timing> figure) {
    return timingsOf(pair, value).stream().mapToDouble(figure).sorted().toArray();
  }

  private double median(Pair pair, String value, ToDoubleFunction<Hits.Timing> figure) {
    return sorted(pair, value, figure)[ROUNDS / 2];
  }

  private static long stale(int times, Supplier<Stream<Integer>> trial) {
    return Stream.generate(trial)
        .limit(times)
        .flatMap(prices -> prices)
        .filter(price -> price != Pair.NEW_PRICE)
        .count();
  }

  /** Prints each cache's count, and returns Corral's. */
  private long count(String label, Function<Pair, Long> trial) {
    long own = trial.apply(corral);
    row(label, pair -> String.valueOf(pair.equals(corral) ? own : trial.apply(pair)));
    return own;
  }

  private void row(String label, Function<Pair, String> cell) {
    List<String> cells = pairs.stream().map(cell).map("%18s"::formatted).toList();
    System.out.printf("%-58s%s%n", label, String.join("", cells));
  }

  private static boolean goal(String text, boolean met) {
    System.out.println((met ? "met     " : "MISSED  ") + text);
    return met;
  }

  private static String range(double[] sorted) {
    return whole(sorted[0]) + "-" + whole(sorted[sorted.length - 1]);
  }

  private static String whole(double number) {
    return String.format(Locale.ROOT, "%,.0f", number);
  }
}
