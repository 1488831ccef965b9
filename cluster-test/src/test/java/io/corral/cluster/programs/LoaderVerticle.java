package io.corral.cluster.programs;

import io.corral.cluster.http.Endpoint;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.json.JsonObject;

/** Answers Corral's {@code load} requests from the origin. */
public final class LoaderVerticle extends VerticleBase {
  public static final String ADDRESS = "catalog.load";

  @Override
  public Future<?> start() {
    Endpoint origin = new Endpoint(vertx, config().getInteger("originPort"));
    return vertx
        .eventBus()
        .<JsonObject>consumer(
            ADDRESS,
            load ->
                origin
                    .get("/" + load.body().getString("key"))
                    .map(
                        reply -> JsonObject.of("found", true, "value", reply.body().toJsonObject()))
                    .onSuccess(load::reply)
                    .onFailure(failure -> load.fail(502, failure.toString())))
        .completion();
  }
}
