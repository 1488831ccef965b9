package io.corral.cluster.bench.overload;

import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.nodes.NodeScript;
import io.corral.cluster.programs.Commands;
import io.corral.cluster.programs.Commands.Command;
import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Redis, the origin, and a standalone node in one cluster with an application. */
final class Rig implements AutoCloseable {
  static final String NAMESPACE = "overload";

  /** More than {@code maxWaitQueueSize}, so that the node has to refuse some. */
  private static final int CONNECTIONS = 12_000;

  /** Few enough for any system's limit on open files. */
  private static final int QUICK_CONNECTIONS = 2000;

  /**
   * For the clients of the ordinary traffic. One turn of their event loop can take seconds, which
   * would slow the origin down, or keep other clients from reading until the node drops them.
   */
  private final Vertx crowd = Vertx.vertx();

  private final Run run;
  private final RedisServer redis;
  private final ShelfOrigin origin;
  private final Side node;
  private final Side application;
  private final AtomicInteger prefixes = new AtomicInteger();

  Rig(Run run) throws IOException {
    this.run = run;
    // Write-behind needs the append-only file. Neither a disk nor its rewriting is to be measured.
    redis =
        new RedisServer(
            run.processes(),
            List.of(
                "appendonly yes",
                "appendfsync no",
                "auto-aof-rewrite-percentage 0",
                "rdbcompression no",
                "maxmemory 2gb",
                "maxmemory-policy volatile-lru"));
    Vertx vertx = run.vertx();
    Books books = new Books();
    origin = new ShelfOrigin(vertx, books);
    HttpClient client =
        vertx.createHttpClient(
            new HttpClientOptions().setKeepAlive(false), new PoolOptions().setHttp1MaxSize(64));
    String cluster = run.processes().directory().getFileName().toString();
    int member = Ports.free();
    node = startNode(client, cluster, member);
    int most = run.quick() ? QUICK_CONNECTIONS : CONNECTIONS;
    Door door = Wait.result(Orders.onAThread(() -> new HttpDoor(vertx, node.own(), most)));
    Map<String, Command> orders =
        Orders.of(crowd, door, new HttpDoor(crowd, node.own(), most), books, "http");
    Wait.result(Commands.serve(vertx, node.orders(), orders));
    // Members that find no cluster to join would each begin their own.
    Endpoint probe = new Endpoint(vertx, node.own());
    node.process().await("is ready", () -> NodeScript.isReady(probe));
    application =
        startApplication(
            client,
            new JvmAddresses(1, redis.url(), cluster, Ports.free(), member, Ports.free(), 0, 0));
    application.process().awaitPort(application.own());
    NodeStatus.awaitStableRoster(() -> sides().stream().map(Side::status).toList());
  }

  ShelfOrigin origin() {
    return origin;
  }

  List<Side> sides() {
    return List.of(node, application);
  }

  Side side(boolean java) {
    return java ? application : node;
  }

  /** Blocks until the row has ended. */
  CallSummary play(Row row) {
    String prefix = "r" + prefixes.incrementAndGet();
    CallSummary sum = CallSummary.NONE;
    for (List<Row.Part> step : row.steps()) {
      List<Future<CallSummary>> parts =
          step.stream().map(part -> Orders.onAThread(() -> play(part, prefix))).toList();
      for (Future<CallSummary> part : parts) {
        sum = sum.plus(part.await());
      }
    }
    return sum;
  }

  /** Throws, with its log, if a JVM or Redis has ended. */
  void requireAlive() {
    sides().forEach(side -> side.process().requireAlive());
    redis.process().requireAlive();
  }

  /** The logs stay, but not Redis's gigabytes. */
  @Override
  public void close() throws IOException {
    run.processes().close();
    Wait.result(crowd.close());
    try (Stream<Path> files = Files.walk(run.processes().directory())) {
      for (Path file : files.filter(each -> each.toString().matches(".*\\.(aof|rdb)")).toList()) {
        Files.delete(file);
      }
    }
  }

  private CallSummary play(Row.Part part, String prefix) {
    return side(part.java())
        .order(CallSummary.class, "/burst?burst=%s&prefix=%s".formatted(part.burst(), prefix));
  }

  private Side startNode(HttpClient client, String cluster, int member) throws IOException {
    int port = Ports.free();
    int gauge = Ports.free();
    JsonObject config =
        new JsonObject()
            .put("namespace", NAMESPACE)
            .put("redis", redis.url())
            .put("http", JsonObject.of("port", port))
            .put("caches", caches())
            .put(
                "cluster",
                JsonObject.of(
                    "name",
                    cluster,
                    "port",
                    member,
                    "members",
                    List.of(Ports.LOOPBACK + ":" + member)));
    Path file =
        Files.writeString(run.processes().directory().resolve("node.json"), config.encode());
    List<String> classpath =
        Stream.of("target/corral-node.jar", "cluster-test/target/classes")
            .map(part -> Checkout.resolve(part).toString())
            .toList();
    List<String> command =
        Jvm.command(flags(), classpath, Gauge.class, "" + gauge, "node", file.toString());
    return new Side(
        false, run.processes().start("node", command), client, Ports.free(), port, gauge);
  }

  private Side startApplication(HttpClient client, JvmAddresses place) {
    int gauge = Ports.free();
    List<String> command =
        Jvm.command(
            flags(), Jvm.classpath(), Embedder.class, place.text(), "" + gauge, "" + origin.port());
    Child process = run.processes().start("application", command);
    return new Side(true, process, client, place.commandPort(), place.commandPort(), gauge);
  }

  private JsonObject caches() {
    JsonObject caches = new JsonObject();
    for (Shelf shelf : Shelf.values()) {
      String url = "http://" + Ports.LOOPBACK + ":" + origin.port() + "/" + shelf + "/{key}";
      JsonObject cache = JsonObject.of("ttl", shelf.ttl(), "loader", JsonObject.of("url", url));
      if (shelf == Shelf.HUGE_BEHIND) {
        cache.put("writer", JsonObject.of("url", url, "mode", "behind"));
      }
      if (shelf.isOn(/* java= */ false)) {
        caches.put(shelf.name(), cache);
      }
    }
    return caches;
  }

  private List<String> flags() {
    List<String> flags = new ArrayList<>(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"));
    if (run.quick()) {
      flags.add("-XX:TieredStopAtLevel=1");
    }
    String more = System.getenv().getOrDefault("BENCH_JAVA_OPTS", "").strip();
    if (!more.isEmpty()) {
      flags.addAll(List.of(more.split("\\s+", -1)));
    }
    return flags;
  }
}
