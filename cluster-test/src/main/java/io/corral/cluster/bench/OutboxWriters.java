package io.corral.cluster.bench;

import io.corral.cluster.outbox.PriceList;
import io.corral.testing.Checkout;
import io.corral.testing.Processes;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Counts the commits of pgbench's writers, with and without an outbox, in turns on one server. */
public final class OutboxWriters {
  private static final int PRODUCTS = 100_000;
  private static final int WRITERS = 32;
  private static final int ROUNDS = 5;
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

  public static void main(String[] arguments) throws IOException {
    Map<Setup, List<Double>> rates = new EnumMap<>(Setup.class);
    try (Processes processes = new Processes("outbox-writers");
        PriceList shop = new PriceList(processes, PRODUCTS);
        Psql psql = shop.psql()) {
      System.out.println("This takes two or three minutes. Logs: " + processes.directory());
      create(psql, Setup.NONE);
      create(
          psql,
          Setup.NOTIFYING,
          "src/corral-postgres/src/test/resources/io/corral/outbox/released-outbox.sql",
          "conf/outbox-trigger.sql");
      create(psql, Setup.ROW, "conf/outbox.sql", "conf/outbox-trigger.sql");
      shop.addNode(/* relay= */ true);
      measure(shop, psql, processes.directory(), Setup.RELAYED); // Warms the relay's JVM.
      for (int round = 0; round < ROUNDS; round++) {
        for (Setup setup : Setup.values()) {
          rates
              .computeIfAbsent(setup, first -> new ArrayList<>())
              .add(measure(shop, psql, processes.directory(), setup));
        }
      }
    }
    report(rates);
    System.exit(0);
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

  private static double measure(PriceList shop, Psql psql, Path directory, Setup setup)
      throws IOException {
    Wait.until(
        "the relay has caught up",
        () -> psql.run("SELECT count(*) FROM public.corral_outbox;").equals("0"));
    psql.run("TRUNCATE notifying.corral_outbox, unrelayed.corral_outbox; VACUUM; CHECKPOINT;");
    Path script =
        Files.writeString(
            directory.resolve("update.sql"),
            """
            \\set id random(1, %d)
            UPDATE %s.products SET price = price + 1 WHERE id = :id;
            """
                .formatted(PRODUCTS, setup.schema));
    String said =
        shop.postgres().pgbench("-n", "-Mprepared", "-c" + WRITERS, "-T" + SECONDS, "-f" + script);
    Matcher rate = RATE.matcher(said);
    if (!rate.find()) {
      throw new IllegalStateException("pgbench gave no rate:\n" + said);
    }
    return Double.parseDouble(rate.group(1));
  }

  private static void report(Map<Setup, List<Double>> rates) {
    List<Double> plain = rates.getOrDefault(Setup.NONE, List.of());
    System.out.printf(
        "%n| %d writers | Commits a second | Of no outbox | Range of %d rounds |%n|---|--:|--:|--:|%n",
        WRITERS, ROUNDS);
    rates.forEach(
        (setup, own) -> {
          double[] ratios =
              IntStream.range(0, ROUNDS)
                  .mapToDouble(i -> own.get(i) / plain.get(i))
                  .sorted()
                  .toArray();
          System.out.printf(
              Locale.ROOT,
              "| %s | %,.0f | %.2f | %.2f to %.2f |%n",
              setup.title,
              own.stream().sorted().toList().get(ROUNDS / 2),
              ratios[ROUNDS / 2],
              ratios[0],
              ratios[ROUNDS - 1]);
        });
    System.out.println(Machine.describe());
  }
}
