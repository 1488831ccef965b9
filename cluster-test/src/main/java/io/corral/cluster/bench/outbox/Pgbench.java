package io.corral.cluster.bench.outbox;

import io.corral.cluster.bench.harness.Run;
import io.corral.testing.PostgresServer;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writers that update one random product a commit, as fast as they can. */
public final class Pgbench {
  public static final int PRODUCTS = 100_000;
  public static final int WRITERS = 32;
  public static final int SECONDS = 5;

  private static final Pattern RATE = Pattern.compile("tps = ([\\d.]+)");

  private Pgbench() {}

  /** Makes a schema with a copy of the table {@code products}, and leaves the session in it. */
  public static void copyProducts(Psql psql, String schema) {
    psql.run(
        """
        CREATE SCHEMA %1$s;
        SET search_path = %1$s;
        CREATE TABLE products (id int PRIMARY KEY, price int);
        INSERT INTO products SELECT * FROM public.products;"""
            .formatted(schema));
  }

  public static void awaitRelay(Psql psql) {
    Wait.until(
        "the relay has caught up",
        () -> psql.run("SELECT count(*) FROM public.corral_outbox;").equals("0"));
  }

  /** Writes to the schema's products for so long, and returns the commits a second. */
  public static double rate(Run run, PostgresServer postgres, String schema, int seconds) {
    Path script = run.processes().directory().resolve("update.sql");
    try {
      Files.writeString(
          script,
          """
          \\set id random(1, %d)
          UPDATE %s.products SET price = price + 1 WHERE id = :id;
          """
              .formatted(PRODUCTS, schema));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String said =
        postgres.pgbench(
            "-n", "-Mprepared", "-c" + WRITERS, "-T" + run.scaled(seconds), "-f" + script);
    Matcher rate = RATE.matcher(said);
    if (!rate.find()) {
      throw new IllegalStateException("pgbench gave no rate:\n" + said);
    }
    return Double.parseDouble(rate.group(1));
  }
}
