package io.corral.cluster.catalog;

import io.corral.testing.Processes;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** The program behind {@code scripts/catalog}. */
public final class OpenShop {
  private static volatile boolean failed;

  private OpenShop() {}

  public static void main(String[] arguments) throws InterruptedException {
    Processes processes = new Processes("catalog");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> tidy(processes)));
    try {
      System.out.println(
          "Starting PostgreSQL, Redis, three nodes and Varnish, in about half a minute...");
      describe(new Stack(Vertx.vertx(), processes, ""));
      new CountDownLatch(1).await();
    } catch (IOException | RuntimeException e) {
      // After Ctrl-C, the start fails only because the servers have gone.
      if (!processes.isClosed()) {
        failed = true;
        System.err.println("catalog: " + e.getMessage());
        System.err.println("The logs are in " + processes.directory());
        System.exit(1);
      }
    }
  }

  private static void describe(Stack stack) throws IOException {
    Path passwords = stack.processes.directory().resolve("pgpass");
    Files.writeString(passwords, "*:*:*:postgres:" + stack.postgres.password() + "\n");
    Files.setPosixFilePermissions(passwords, PosixFilePermissions.fromString("rw-------"));
    System.out.printf("%nThe shop is open at %s%n%n", stack.url("/"));
    System.out.println("  Edit a price  " + stack.url("/admin"));
    System.out.printf("  Database      PGPASSFILE='%s' psql %s%n", passwords, stack.postgres.url());
    System.out.println(
        "  Status        scripts/corral status --url " + stack.nodes.get(0).http.url("/corral"));
    for (Stack.Node node : stack.nodes) {
      System.out.printf(
          "  Node          %s (pid %d)%n", node.http.url("/corral/"), node.process.handle().pid());
    }
    System.out.println("  Mappings      " + stack.mappings);
    System.out.println("  Logs          " + stack.processes.directory());
    System.out.println("\nCtrl-C stops it, and deletes its data and logs.");
  }

  private static void tidy(Processes processes) {
    processes.close();
    if (!failed) {
      try (Stream<Path> files = Files.walk(processes.directory())) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
