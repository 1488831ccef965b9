package io.corral.cluster.bench.scale;

import io.corral.ClusterOptions;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Rotation;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.nodes.NodeScript;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The part {@code doors}: local hits of a node from a file, through the event bus and HTTP.
 *
 * <p>Sixty-four callers read values of 90 bytes from a node in another JVM. The callers' own work
 * narrows the gap in reads a second, so compare the processor time too. The empty handlers run in a
 * third JVM, and give a fixed answer of the same size.
 */
public final class DoorCosts {
  private static final int KEYS = 1000;
  private static final int CALLERS = 64;
  private static final String LOADER = "load";
  private static final List<String> JVM = List.of("-Xmx512m");
  private static final DeliveryOptions GET = new DeliveryOptions().addHeader("action", "get");

  private final Host host;
  private final Run run;
  private final List<String> keys = IntStream.range(0, KEYS).mapToObj(Kind::key).toList();
  private final List<JsonObject> values =
      keys.stream().map(key -> JsonObject.mapFrom(Kind.Item.of(key))).toList();
  private final List<Buffer> bodies = values.stream().map(JsonObject::toBuffer).toList();

  /** Reads from one server. It also notes the processor time that each cost the server. */
  private final class Door implements DoubleSupplier {
    final Child server;
    final IntFunction<Future<?>> read;
    final List<Double> micros = new ArrayList<>();

    Door(Child server, IntFunction<Future<?>> read) {
      this.server = server;
      this.read = read;
    }

    @Override
    public double getAsDouble() {
      Duration before = processorTime();
      int reads = run.scaled(40_000);
      double rate = host.rate(CALLERS, reads, i -> read.apply(i % KEYS));
      micros.add(processorTime().minus(before).toNanos() / 1e3 / reads);
      return rate;
    }

    Sample serverMicros() {
      return Sample.of(micros.subList(micros.size() - run.rounds().counted(), micros.size()));
    }

    private Duration processorTime() {
      return server.handle().info().totalCpuDuration().orElseThrow();
    }
  }

  private DoorCosts(Host host, Run run) {
    this.host = host;
    this.run = run;
  }

  public static void run(Host host, Run run) {
    new DoorCosts(host, run).measure(run.processes());
  }

  private void measure(Processes processes) {
    Vertx vertx = host.member(0);
    vertx
        .eventBus()
        .<JsonObject>consumer(
            LOADER,
            load ->
                load.reply(
                    JsonObject.of(
                        "found",
                        true,
                        "value",
                        values.get(keys.indexOf(load.body().getString("key"))))));
    int nodePort = Ports.free();
    int emptyPort = Ports.free();
    Child node = processes.start("node", nodeCommand(processes, nodePort));
    Child empty =
        processes.start(
            "empty",
            Jvm.command(
                JVM, Jvm.classpath(), EmptyHandlers.class, newcomer().encode(), "" + emptyPort));
    Endpoint nodeHttp = new Endpoint(vertx, nodePort);
    Endpoint emptyHttp = new Endpoint(vertx, emptyPort);
    node.await("is ready", () -> NodeScript.isReady(nodeHttp));
    empty.awaitPort(emptyPort);

    List<Door> doors =
        List.of(
            new Door(empty, i -> ask(EmptyHandlers.ADDRESS, i, 0)),
            new Door(node, i -> ask("corral.item", i, i)),
            new Door(empty, i -> get(emptyHttp, i, 0)),
            new Door(node, i -> get(nodeHttp, i, i)));
    // Three JVMs compile on the same cores, which takes longer than one does.
    Rotation rounds = new Rotation(run.quick() ? 1 : 4, run.rounds().counted());
    List<Sample> rates = rounds.interleave(doors);
    List<String> names =
        List.of(
            "Event bus, an empty handler",
            "Event bus, Corral",
            "HTTP, an empty handler",
            "HTTP, Corral");
    MarkdownTable table =
        new MarkdownTable(
            "Door",
            "Reads a second",
            "Over the empty handler",
            "The server's µs a read",
            "Over the empty handler");
    for (int i = 0; i < doors.size(); i++) {
      int baseline = i - i % 2;
      table.row(
          names.get(i),
          rates.get(i).spread(),
          rates.get(i).over(rates.get(baseline)),
          doors.get(i).serverMicros().spread(),
          doors.get(i).serverMicros().over(doors.get(baseline).serverMicros()));
    }
    table.print();
  }

  private Future<?> ask(String address, int key, int expected) {
    return host.member(0)
        .eventBus()
        .<JsonObject>request(address, JsonObject.of("key", keys.get(key)), GET)
        .expecting(reply -> values.get(expected).equals(reply.body().getJsonObject("value")));
  }

  private Future<?> get(Endpoint server, int key, int expected) {
    return server
        .get("/v1/caches/item/entries/" + keys.get(key))
        .expecting(reply -> bodies.get(expected).equals(reply.body()));
  }

  private JsonObject newcomer() {
    ClusterOptions options = host.newcomer();
    return JsonObject.of(
        "name",
        options.getName(),
        "port",
        options.getPort(),
        "members",
        new JsonArray(options.getMembers()));
  }

  private List<String> nodeCommand(Processes processes, int port) {
    JsonObject file =
        new JsonObject()
            .put("namespace", Host.NAMESPACE)
            .put("redis", host.redis().url())
            .put("cluster", newcomer())
            .put("http", JsonObject.of("port", port))
            .put(
                "caches",
                JsonObject.of(
                    "item",
                    JsonObject.of("ttl", "1h", "loader", JsonObject.of("address", LOADER))));
    try {
      return NodeScript.command(
          JVM, Files.writeString(processes.directory().resolve("node.json"), file.encode()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
