package io.corral.cluster.bench.expiry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Trio;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Fills three kinds of cache at once, and lets them expire under the same traffic. */
public final class Expiry {
  private static final int RATE = 2000;
  private static final int REHEARSAL_SECONDS = 10;
  private static final long NOTICE_MILLIS = 200;
  private static final int STEP_SECONDS = 10;

  /** No other contender's traffic may slow Corral's fill, which would spread its expiries. */
  private static final List<Strategy> ORDER =
      List.of(Strategy.CORRAL, Strategy.PLAIN_TTL, Strategy.NO_CACHE);

  private final Vertx vertx;
  private final Trio trio;
  private final int rate;

  private Expiry(Vertx vertx, Trio trio, int rate) {
    this.vertx = vertx;
    this.trio = trio;
    this.rate = rate;
  }

  public static boolean run(Run run) throws IOException {
    int rate = run.arguments().number("--rate", RATE);
    Expiry expiry = new Expiry(run.vertx(), Trio.start(run, ExpiryNode.class), rate);
    System.out.println("Rehearsing, so that no contender is measured in cold code.");
    expiry.measure(REHEARSAL_SECONDS);
    System.out.println("Measuring.");
    ExpiryOutcome outcome = expiry.measure(Workload.SECONDS);
    Path chart =
        Files.writeString(run.processes().directory().resolve("stampede.svg"), Chart.draw(outcome));
    System.out.printf("%n%s%nChart: %s%n", ExpiryReport.of(outcome), chart);
    return outcome.meetsGoals();
  }

  /** The contenders run side by side, so that whatever else the machine does hits them alike. */
  private ExpiryOutcome measure(int seconds) {
    ORDER.forEach(
        contender ->
            trio.callAll(path("/prepare", contender) + "&rate=" + rate + "&seconds=" + seconds));
    for (Strategy contender : ORDER) {
      long start = System.nanoTime();
      trio.callAll(path("/fill", contender));
      long millis = NANOSECONDS.toMillis(System.nanoTime() - start);
      trio.callAll(
          path("/begin", contender) + "&at=" + (System.currentTimeMillis() + NOTICE_MILLIS));
      if (contender != Strategy.NO_CACHE) {
        System.out.printf(Locale.ROOT, "  %s was filled in %,d ms%n", contender.label(), millis);
      }
    }
    for (int passed = STEP_SECONDS; passed <= seconds; passed += STEP_SECONDS) {
      Wait.result(vertx.timer(STEP_SECONDS, SECONDS));
      System.out.printf("  %d of %d s%n", passed, seconds);
    }
    // Sending one contender's result would slow the last reads of another.
    Wait.result(vertx.timer(1, SECONDS));
    Map<Strategy, ReadTally> tallies = new EnumMap<>(Strategy.class);
    ORDER.forEach(
        contender ->
            tallies.put(
                contender,
                ReadTally.sum(trio.callAll(path("/result", contender), ReadTally.class))));
    return new ExpiryOutcome(rate, tallies);
  }

  private static String path(String command, Strategy contender) {
    return command + "?contender=" + contender.name();
  }
}
