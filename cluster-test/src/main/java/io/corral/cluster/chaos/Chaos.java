package io.corral.cluster.chaos;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.cluster.history.Checker;
import io.corral.cluster.history.History;
import io.corral.cluster.history.Violation;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.TransportKind;
import io.corral.cluster.outbox.PriceTable;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The program behind {@code scripts/chaos}, which checks the command line and passes it on as the
 * properties {@code chaos.minutes}, {@code seed}, {@code transports}, {@code redis}, {@code rides},
 * {@code faults} and {@code consistency}.
 */
public final class Chaos {
  private static final int MOST_SHOWN = 10;

  /** In a run of this length, no round ends before each kind of fault has struck. */
  private static final Duration THOROUGH = Duration.ofMinutes(30);

  private record Round(ClusterSetup setup, List<Fault> faults, int nodes, long seed) {
    @Override
    public String toString() {
      String ride = setup.corral().getString("rideThrough");
      return "Redis %s, %d nodes %s, %s"
          .formatted(
              setup.topology().name().toLowerCase(Locale.ROOT),
              nodes,
              setup.isClustered() ? "on the bus" : "on its pub/sub",
              ride == null ? "default options" : "tuned, rideThrough " + ride);
    }
  }

  private final Duration length = Duration.ofMinutes(Long.getLong("chaos.minutes"));
  private final List<Fault> chosen = words("chaos.faults").map(Chaos::faultNamed).toList();
  private final Summary summary = new Summary();
  private final long began = System.nanoTime();

  private Chaos() {}

  public static void main(String[] arguments) {
    long seed = Long.getLong("chaos.seed");
    Chaos chaos = new Chaos();
    List<Round> rounds = chaos.plan(new Random(seed));
    if (rounds.isEmpty()) {
      refuse("no such fault applies to that transport and type of Redis with those options");
    }
    System.out.printf("Seed %d.%n", seed);
    Duration each = chaos.length.dividedBy(rounds.size());
    boolean kept = true;
    for (int i = 0; i < rounds.size() && kept; i++) {
      kept = chaos.play(rounds.get(i), each.multipliedBy(i + 1));
    }
    System.out.printf("%nIn all, after %s:%n%s", chaos.clock(), chaos.summary);
    System.out.println(kept ? "Every promise was kept." : "FAILED with seed " + seed + ".");
    System.exit(kept ? 0 : 1);
  }

  private static Stream<String> words(String property) {
    return Stream.of(System.getProperty(property).split(" ", -1)).filter(word -> !word.isEmpty());
  }

  private static Fault faultNamed(String name) {
    List<String> names =
        Stream.of(Fault.values()).map(one -> one.label().replace(' ', '-')).toList();
    if (!names.contains(name)) {
      refuse("--fault is \"" + name + "\"; use one of " + String.join(", ", names));
    }
    return Fault.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  private static void refuse(String reason) {
    System.err.println("chaos: " + reason);
    System.exit(2);
  }

  private static List<ClusterSetup> setups() {
    List<ClusterSetup> setups = new ArrayList<>();
    for (String redis : words("chaos.redis").toList()) {
      RedisKind topology = RedisKind.valueOf(redis.toUpperCase(Locale.ROOT));
      for (String ride : words("chaos.rides").toList()) {
        ClusterSetup options =
            ride.equals("default")
                ? Trial.defaults(topology)
                : Trial.tuned(topology, Duration.ofSeconds(Long.parseLong(ride)));
        ClusterSetup setup =
            options.withCache("consistency", System.getProperty("chaos.consistency"));
        words("chaos.transports")
            .map(name -> setup.over(TransportKind.valueOf(name.toUpperCase(Locale.ROOT))))
            .forEach(setups::add);
      }
    }
    return setups;
  }

  private List<Round> plan(Random random) {
    List<Round> rounds = new ArrayList<>();
    for (ClusterSetup setup : setups()) {
      List<Fault> faults =
          (chosen.isEmpty() ? Stream.of(Fault.values()) : chosen.stream())
              .filter(fault -> fault.appliesTo(setup))
              .toList();
      if (!faults.isEmpty()) {
        rounds.add(new Round(setup, faults, 3 + random.nextInt(3), random.nextLong()));
      }
    }
    Collections.shuffle(rounds, random);
    return rounds;
  }

  /** Returns whether every promise was kept. The JVMs are new, since each lists all the members. */
  private boolean play(Round round, Duration until) {
    System.out.printf("%n%s %s%n", clock(), round);
    try (Cluster cluster = new Cluster("chaos", round.setup());
        PriceTable prices = new PriceTable(cluster.processes())) {
      System.out.printf("      Logs and history: %s%n", cluster.processes().directory());
      cluster.addOptionalDependencies();
      return play(round, until, cluster, prices);
    }
  }

  private boolean play(Round round, Duration until, Cluster cluster, PriceTable prices) {
    Trial trial = null;
    try {
      trial = Trial.withWrites(cluster, prices, round.nodes(), round.seed());
      inflictFaults(trial, round, until);
      return judge(trial.finish());
    } catch (Exception e) {
      // A future that is awaited throws checked exceptions too.
      // After Ctrl-C, calls fail only because the nodes have gone.
      if (!cluster.processes().isClosed()) {
        System.out.printf("%n%s Cannot go on: %s%n", clock(), e.getMessage());
        cluster.nodes().forEach(Chaos::describe);
        if (trial != null) {
          judge(trial.recorded());
        }
      }
      return false;
    }
  }

  /** Deals the faults from a shuffled deck, so that none is left out for long. */
  private void inflictFaults(Trial trial, Round round, Duration until) {
    Random random = new Random(round.seed());
    List<Fault> deck = new ArrayList<>();
    int least = length.compareTo(THOROUGH) >= 0 || !chosen.isEmpty() ? round.faults().size() : 1;
    for (int dealt = 0; dealt < least || elapsed().compareTo(until) < 0; dealt++) {
      if (deck.isEmpty()) {
        deck.addAll(round.faults());
        Collections.shuffle(deck, random);
      }
      // Nodes cannot ride in a young epoch, so faults must meet both young and old ones.
      if (random.nextInt(4) == 0 && !trial.cluster().setup().neverRides()) {
        Recovery.awaitRide(trial.cluster(), Duration.ZERO);
      }
      Fault fault = deck.remove(0);
      System.out.printf("%s   %-23s", clock(), fault.label());
      Duration before = elapsed();
      trial.inflict(fault);
      System.out.printf("healthy again after %d s%n", elapsed().minus(before).toSeconds());
    }
  }

  /** What a node says of its lease is the first clue to why the cluster did not recover. */
  private static void describe(Program node) {
    String said =
        Wait.result(
            node.commands()
                .get("/status")
                .map(reply -> reply.body().toJsonObject())
                .map(status -> status.getValue("lease") + " " + status.getValue("log"))
                .timeout(2, SECONDS)
                .otherwise("does not answer"));
    System.out.printf("  %s: %s%n", node.name(), said);
  }

  private boolean judge(History history) {
    List<Violation> violations = Checker.checkWithWrites(history, Trial.MAX_CONCURRENT_LOADS);
    summary.add(history, violations);
    System.out.print(new Summary().add(history, violations));
    violations.stream().limit(MOST_SHOWN).forEach(one -> System.out.println("  " + one));
    return violations.isEmpty();
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - began);
  }

  private String clock() {
    Duration elapsed = elapsed();
    return "%02d:%02d".formatted(elapsed.toMinutes(), elapsed.toSecondsPart());
  }
}
