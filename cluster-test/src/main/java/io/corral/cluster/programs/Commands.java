package io.corral.cluster.programs;

import static java.util.Objects.requireNonNull;

import io.corral.testing.Ports;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How a test tells a program what to do: a path names a command, and its result is sent as JSON.
 */
public final class Commands {
  public interface Command extends Function<MultiMap, Future<?>> {}

  private Commands() {}

  /** Ends a program that cannot start, which Vert.x's threads would otherwise keep alive. */
  static void exitUnless(Future<?> started) {
    started.onFailure(
        failure -> {
          System.err.println(failure);
          Runtime.getRuntime().halt(1);
        });
  }

  public static Future<?> serve(Vertx vertx, int port, Map<String, Command> commands) {
    return vertx
        .createHttpServer()
        .requestHandler(
            request ->
                Future.succeededFuture(request.params())
                    .compose(
                        params ->
                            requireNonNull(commands.get(request.path()), "no such command")
                                .apply(params)
                                .map(Json::encode))
                    .onSuccess(request.response()::end)
                    .onFailure(e -> request.response().setStatusCode(500).end(e.toString())))
        .listen(port, Ports.LOOPBACK);
  }

  /** A command that starts the reads of all its {@code callers} before any is answered. */
  static Command reads(Function<String, Future<JsonObject>> read) {
    return params -> {
      List<Future<JsonObject>> reads =
          Stream.generate(() -> read.apply(params.get("key")))
              .limit(Integer.parseInt(params.get("callers")))
              .toList();
      return Future.all(reads).map(all -> all.list());
    };
  }
}
