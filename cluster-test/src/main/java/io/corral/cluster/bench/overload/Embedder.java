package io.corral.cluster.bench.overload;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.cluster.bench.harness.TrioNode;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.programs.Commands;
import io.corral.cluster.programs.Commands.Command;
import io.corral.testing.Wait;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The application that embeds Corral. It takes its place, its gauge's port and the origin's. */
public final class Embedder {
  private Embedder() {}

  public static void main(String[] arguments) throws IOException {
    JvmAddresses place = JvmAddresses.take(arguments);
    Gauge.serve(Integer.parseInt(arguments[1]));
    Vertx vertx = TrioNode.join(place);
    MeterRegistry meters = new SimpleMeterRegistry();
    CorralOptions options =
        new CorralOptions()
            .setNamespace(Rig.NAMESPACE)
            .setRedis(place.redis())
            .setMeterRegistry(meters);
    Corral corral = Wait.result(Corral.create(vertx, options));
    Books books = new Books();
    Endpoint origin = new Endpoint(vertx, Integer.parseInt(arguments[2]));
    Door door = new JavaDoor(vertx, corral, books, origin);
    Map<String, Command> commands = new HashMap<>(Orders.of(vertx, door, door, books, "java"));
    commands.put("/status", none -> corral.status());
    commands.put(
        "/lapses",
        none -> succeededFuture(meters.get("corral.lease.lapses").functionCounter().count()));
    Wait.result(Commands.serve(vertx, place.commandPort(), commands));
  }
}
