package io.corral.cluster.bench;

import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCluster;
import io.corral.CorralOptions;
import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.json.Json;
import java.util.List;

/** One JVM's place in a {@link Trio}, which it gets as its only argument. */
public record Seat(
    int index, String redis, String cluster, int memberPort, int firstMember, int commandPort) {

  /** What a node does when the trio calls a path. The result is sent as JSON. */
  public interface Commands {
    Future<?> run(String path, MultiMap parameters);
  }

  /** Sets up a program on a running node. */
  public interface Program {
    Commands start(Seat seat, Vertx vertx, Corral corral);
  }

  /** Joins the cluster with Corral's default options, and serves the program's commands. */
  public static void take(String[] arguments, Program program) {
    // Vert.x's threads would keep a JVM alive that has failed to start.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              System.err.println(failure);
              Runtime.getRuntime().halt(1);
            });
    Seat seat = Json.decodeValue(arguments[0], Seat.class);
    Vertx vertx =
        Wait.result(
            CorralCluster.join(
                new ClusterOptions()
                    .setName(seat.cluster)
                    .setPort(seat.memberPort)
                    .setMembers(List.of(Ports.LOOPBACK + ":" + seat.firstMember))));
    Corral corral =
        Wait.result(
            Corral.create(vertx, new CorralOptions().setNamespace("bench").setRedis(seat.redis)));
    Commands commands = program.start(seat, vertx, corral);
    seat.serve(
        vertx,
        (path, parameters) ->
            path.equals("/status") ? corral.status() : commands.run(path, parameters));
  }

  private void serve(Vertx vertx, Commands commands) {
    Wait.result(
        vertx
            .createHttpServer()
            .requestHandler(
                request ->
                    Future.succeededFuture(request.path())
                        .compose(path -> commands.run(path, request.params()).map(Json::encode))
                        .onSuccess(request.response()::end)
                        .onFailure(e -> request.response().setStatusCode(500).end(e.toString())))
            .listen(commandPort, Ports.LOOPBACK));
  }
}
