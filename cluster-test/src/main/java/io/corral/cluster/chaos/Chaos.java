package io.corral.cluster.chaos;

import io.corral.cluster.history.Checker;
import io.corral.cluster.history.History;
import io.corral.cluster.history.Violation;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Setup;
import io.corral.cluster.outbox.PriceTable;
import io.corral.cluster.process.Wait;
import io.corral.cluster.redis.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The program behind {@code scripts/chaos}, which checks the command line and passes it on as the
 * properties {@code chaos.minutes}, {@code seed}, {@code redis}, {@code rides} and {@code
 * consistency}.
 */
public final class Chaos {
  private static final int MOST_SHOWN = 10;

  private record Round(Topology topology, Duration rideThrough, int nodes, long seed) {
    Setup setup() {
      return Trial.setup(topology, rideThrough)
          .withCache("consistency", System.getProperty("chaos.consistency"));
    }
  }

  private final Cluster cluster;
  private final PriceTable prices;
  private final Summary summary = new Summary();
  private final long began = System.nanoTime();

  private Chaos(Cluster cluster) {
    this.cluster = cluster;
    this.prices = new PriceTable(cluster.processes());
    cluster.addOptionalDependencies();
  }

  public static void main(String[] arguments) {
    long seed = Long.getLong("chaos.seed");
    List<Round> rounds = plan(new Random(seed));
    Duration each = Duration.ofMinutes(Long.getLong("chaos.minutes")).dividedBy(rounds.size());
    Cluster cluster = new Cluster("chaos", Setup.on(Topology.STANDALONE));
    System.out.printf("Seed %d. Logs and histories: %s%n", seed, cluster.processes().directory());
    Chaos chaos = new Chaos(cluster);
    boolean kept = true;
    for (int i = 0; i < rounds.size() && kept; i++) {
      kept = chaos.play(rounds.get(i), each.multipliedBy(i + 1));
    }
    System.out.printf("%nIn all, after %s:%n%s", chaos.clock(), chaos.summary);
    System.out.println(kept ? "Every promise was kept." : "FAILED with seed " + seed + ".");
    chaos.prices.close();
    System.exit(kept ? 0 : 1);
  }

  private static List<Round> plan(Random random) {
    List<Round> rounds = new ArrayList<>();
    for (String redis : System.getProperty("chaos.redis").split(" ", -1)) {
      for (String seconds : System.getProperty("chaos.rides").split(" ", -1)) {
        rounds.add(
            new Round(
                Topology.valueOf(redis.toUpperCase(Locale.ROOT)),
                Duration.ofSeconds(Long.parseLong(seconds)),
                3 + random.nextInt(3),
                random.nextLong()));
      }
    }
    Collections.shuffle(rounds, random);
    return rounds;
  }

  /** Returns whether every promise was kept. */
  private boolean play(Round round, Duration until) {
    System.out.printf(
        "%n%s Redis %s, %d nodes, rideThrough %ds%n",
        clock(),
        round.topology().name().toLowerCase(Locale.ROOT),
        round.nodes(),
        round.rideThrough().toSeconds());
    Trial trial = null;
    try {
      cluster.switchTo(round.setup());
      trial = Trial.withWrites(cluster, prices, round.nodes(), round.seed());
      inflictFaults(trial, round, until);
      return judge(trial.finish());
    } catch (Exception e) {
      // A future that is awaited throws checked exceptions too.
      // After Ctrl-C, calls fail only because the nodes have gone.
      if (!cluster.processes().isClosed()) {
        System.out.printf("%n%s Cannot go on: %s%n", clock(), e.getMessage());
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
    do {
      if (deck.isEmpty()) {
        Stream.of(Fault.values()).filter(one -> one.appliesTo(round.topology())).forEach(deck::add);
        Collections.shuffle(deck, random);
      }
      // Nodes cannot ride in a young epoch, so faults must meet both young and old ones.
      Wait.pass(random.nextInt(3) == 0 ? round.rideThrough() : Duration.ZERO);
      Fault fault = deck.remove(0);
      System.out.printf("%s   %-16s", clock(), fault.label());
      Duration before = elapsed();
      trial.inflict(fault);
      System.out.printf("healthy again after %d s%n", elapsed().minus(before).toSeconds());
    } while (elapsed().compareTo(until) < 0);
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
