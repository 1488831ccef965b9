package io.corral.cluster.bench.outbox;

import static io.corral.cluster.bench.harness.Table.whole;

import io.corral.cluster.bench.harness.Rounds;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.bench.harness.Table;
import io.corral.cluster.outbox.PriceList;
import io.corral.testing.Checkout;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Counts the commits of pgbench's writers, with and without an outbox, in turns on one server.
 *
 * <p>In five rounds, 32 writers update one product a commit, with {@code fsync} on, and the example
 * trigger writes the outbox's row. The relay and Redis share PostgreSQL's cores.
 */
public final class OutboxWriters {
  private static final int PRODUCTS = 100_000;
  private static final int WRITERS = 32;
  private static final int SECONDS = 5;
  private static final Pattern RATE = Pattern.compile("tps = ([\\d.]+)");

  /** Each has a table {@code products} in a schema of its own. */
  private enum Setup {
    NONE("No outbox", "plain"),
    NOTIFYING("A row and NOTIFY, with no relay", "notifying"),
    ROW("A row, with no relay", "unrelayed"),
    RELAYED("A row, with a relay", "public");

    final String title;
    final String schema;

    Setup(String title, String schema) {
      this.title = title;
      this.schema = schema;
    }
  }

  private OutboxWriters() {}

  public static boolean run(Run run) throws IOException {
    try (PriceList shop = new PriceList(run.processes(), PRODUCTS);
        Psql psql = shop.psql()) {
      System.err.println("This takes two or three minutes.");
      create(psql, Setup.NONE);
      create(
          psql,
          Setup.NOTIFYING,
          "src/corral-postgres/src/test/resources/io/corral/outbox/released-outbox.sql",
          "conf/outbox-trigger.sql");
      create(psql, Setup.ROW, "conf/outbox.sql", "conf/outbox-trigger.sql");
      shop.addNode(/* relay= */ true);
      measure(run, shop, psql, Setup.RELAYED); // Warms the relay's JVM.
      List<DoubleSupplier> turns =
          Stream.of(Setup.values())
              .<DoubleSupplier>map(setup -> () -> measure(run, shop, psql, setup))
              .toList();
      report(new Rounds(0, run.rounds().counted()).interleave(turns));
      return true;
    }
  }

  private static void create(Psql psql, Setup setup, String... scripts) {
    psql.run(
        """
        CREATE SCHEMA %1$s;
        SET search_path = %1$s;
        CREATE TABLE products (id int PRIMARY KEY, price int);
        INSERT INTO products SELECT * FROM public.products;"""
            .formatted(setup.schema));
    for (String script : scripts) {
      psql.run("\\i '" + Checkout.resolve(script) + "'");
    }
  }

  private static double measure(Run run, PriceList shop, Psql psql, Setup setup) {
    Wait.until(
        "the relay has caught up",
        () -> psql.run("SELECT count(*) FROM public.corral_outbox;").equals("0"));
    psql.run("TRUNCATE notifying.corral_outbox, unrelayed.corral_outbox; VACUUM; CHECKPOINT;");
    Path script = run.processes().directory().resolve("update.sql");
    try {
      Files.writeString(
          script,
          """
          \\set id random(1, %d)
          UPDATE %s.products SET price = price + 1 WHERE id = :id;
          """
              .formatted(PRODUCTS, setup.schema));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String said =
        shop.postgres()
            .pgbench("-n", "-Mprepared", "-c" + WRITERS, "-T" + run.scaled(SECONDS), "-f" + script);
    Matcher rate = RATE.matcher(said);
    if (!rate.find()) {
      throw new IllegalStateException("pgbench gave no rate:\n" + said);
    }
    return Double.parseDouble(rate.group(1));
  }

  /** The rates are in the order of the setups, and so the first is without an outbox. */
  private static void report(List<Sample> rates) {
    List<Double> plain = rates.get(0).values();
    Table table = new Table(WRITERS + " writers", "Commits a second", "Of no outbox");
    for (int at = 0; at < rates.size(); at++) {
      List<Double> own = rates.get(at).values();
      Sample ratios =
          new Sample(
              IntStream.range(0, own.size()).mapToObj(i -> own.get(i) / plain.get(i)).toList());
      table.row(
          Setup.values()[at].title, whole(rates.get(at).median()), ratios.spread(Table::decimal));
    }
    table.print();
  }
}
