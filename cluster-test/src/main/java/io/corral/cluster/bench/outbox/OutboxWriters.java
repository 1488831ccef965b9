package io.corral.cluster.bench.outbox;

import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Rotation;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.outbox.PriceList;
import io.corral.testing.Checkout;
import io.corral.testing.Psql;
import java.io.IOException;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/**
 * Counts the commits of pgbench's writers, with and without an outbox, in turns on one server.
 *
 * <p>In five rounds, 32 writers update one product a commit, with {@code fsync} on, and the example
 * trigger writes the outbox's row. The relay and Redis share PostgreSQL's cores.
 */
public final class OutboxWriters {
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
    try (PriceList shop = new PriceList(run.processes(), Pgbench.PRODUCTS);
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
      report(new Rotation(0, run.rounds().counted()).interleave(turns));
      return true;
    }
  }

  private static void create(Psql psql, Setup setup, String... scripts) {
    Pgbench.copyProducts(psql, setup.schema);
    for (String script : scripts) {
      psql.run("\\i '" + Checkout.resolve(script) + "'");
    }
  }

  private static double measure(Run run, PriceList shop, Psql psql, Setup setup) {
    Pgbench.awaitRelay(psql);
    psql.run("TRUNCATE notifying.corral_outbox, unrelayed.corral_outbox; VACUUM; CHECKPOINT;");
    return Pgbench.rate(run, shop.postgres(), setup.schema, Pgbench.SECONDS);
  }

  /** The rates are in the order of the setups, and so the first is without an outbox. */
  private static void report(List<Sample> rates) {
    MarkdownTable table =
        new MarkdownTable(Pgbench.WRITERS + " writers", "Commits a second", "Of no outbox");
    for (int at = 0; at < rates.size(); at++) {
      Sample ratios = rates.get(at).eachOver(rates.get(0));
      table.row(
          Setup.values()[at].title,
          whole(rates.get(at).median()),
          ratios.spread(MarkdownTable::decimal));
    }
    table.print();
  }
}
