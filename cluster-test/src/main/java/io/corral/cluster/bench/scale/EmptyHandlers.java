package io.corral.cluster.bench.scale;

import io.corral.ClusterOptions;
import io.corral.CorralCluster;
import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;

/** The baseline of {@link DoorCosts}: a JVM that gives every request the answer for one key. */
public final class EmptyHandlers {
  static final String ADDRESS = "empty";
  private static final String KEY = Kind.key(0);

  private EmptyHandlers() {}

  /** The arguments are the cluster's options as JSON, and the HTTP port. */
  public static void main(String[] arguments) {
    Vertx vertx = Wait.result(CorralCluster.join(new ClusterOptions(new JsonObject(arguments[0]))));
    JsonObject value = JsonObject.mapFrom(Kind.Item.of(KEY));
    JsonObject reply =
        JsonObject.of(
            "found", true, "value", value, "source", "LOCAL", "ageMs", 1000, "stale", false);
    Wait.result(vertx.eventBus().consumer(ADDRESS, request -> request.reply(reply)).completion());
    Buffer body = value.toBuffer();
    int port = Integer.parseInt(arguments[1]);
    DeploymentOptions eachCore =
        new DeploymentOptions().setInstances(Runtime.getRuntime().availableProcessors());
    Wait.result(vertx.deployVerticle(() -> server(vertx, port, body), eachCore));
  }

  private static Deployable server(Vertx vertx, int port, Buffer body) {
    return context ->
        vertx
            .createHttpServer()
            .requestHandler(request -> request.response().end(body))
            .listen(port, Ports.LOOPBACK);
  }
}
