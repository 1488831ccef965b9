package example.run;

import example.shop.Shop;
import io.corral.testing.Checkout;
import io.corral.testing.Jvm;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Starts the servers, and does what {@code scripts/spring} was asked: show, keep or compare. */
public final class Run {
  private Run() {}

  public static void main(String[] arguments) throws InterruptedException {
    Processes run = new Processes("spring");
    try {
      System.out.println("Starting PostgreSQL, Redis and the shop. Logs: " + run.directory());
      Database database = new Database(run);
      List<String> properties = new ArrayList<>(database.properties());
      properties.add("--spring.data.redis.url=" + new RedisServer(run).url());
      System.exit(
          arguments[0].equals("compare")
              ? Comparison.run(run, database, properties)
              : show(run, database, properties, arguments[0].equals("keep")));
    } catch (IOException | RuntimeException e) {
      // After Ctrl-C, it fails only because the servers have gone.
      if (!run.isClosed()) {
        System.err.println("spring: " + e.getMessage());
        System.exit(1);
      }
    }
  }

  private static int show(Processes run, Database database, List<String> properties, boolean keep)
      throws IOException, InterruptedException {
    List<String> classpath =
        List.of(
            Checkout.resolve("examples/spring/target/classes").toString(),
            Files.readString(Checkout.resolve("examples/spring/target/runtime-classpath")));
    List<String> command = Jvm.command(classpath, Shop.class, properties.toArray(String[]::new));
    Pair shop = new Pair(run, "shop", command, command, database);

    System.out.printf(
        "%nA stampede: %d callers on two instances ask for a product whose query takes %d ms.%n",
        Pair.CALLERS, Pair.QUERY_MILLIS);
    long queries = shop.stampede();
    System.out.println("  Queries that PostgreSQL counted: " + queries);

    System.out.printf(
        "%nAn edit: both instances have cached a price of %d, and the first sets it to %d.%n",
        Pair.OLD_PRICE, Pair.NEW_PRICE);
    int price = shop.priceAfterEdit();
    System.out.println("  The second instance's next answer: " + price);

    if (queries != 1 || price != Pair.NEW_PRICE) {
      throw new IllegalStateException("expected one query, and the price " + Pair.NEW_PRICE);
    }
    if (keep) {
      System.out.println("\n  Status page  " + shop.first.url("/actuator/corral"));
      System.out.println(
          "  Edit         curl -X PUT '" + shop.first.url("/products/1?price=30") + "'");
      System.out.println("  Read         curl " + shop.second.url("/products/1"));
      System.out.println("\nCtrl-C stops it, and deletes its data.");
      new CountDownLatch(1).await();
    }
    return 0;
  }
}
