package io.corral.impl.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.config.Use;
import io.corral.impl.memory.Budget;
import io.corral.impl.vertx.Internals;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.netty.channel.Channel;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class StallsTest {
  private final World world = new World(1);
  private final Budget budget = new Budget(256 << 20);
  private final Downloads downloads =
      new Downloads(new SimLoop(world, 1), budget, budget.account(Use.RESPONSES, "page"));

  @Test
  void clientThatReadsNothingIsDroppedAfterHalfAMinuteThoughNobodyIsRefused(Vertx vertx)
      throws IOException {
    byte[] body = new byte[16 << 20];
    Promise<List<Long>> held = Promise.promise();
    Client client =
        serve(
            vertx,
            request -> {
              downloads.send(request, "text/plain", body, () -> {});
              // Time passes on the connection's own thread, so no write ends meanwhile.
              held.complete(List.of(heldAfter(29), heldAfter(3)));
            });

    try (Socket socket = client.open(client.head("GET", "/"))) {
      assertThat(Await.result(held.future()))
          .containsExactly(body.length + (32L << 10) + Stalls.WAITING_REQUEST_BYTES, 0L);
      assertThat(socket.getInputStream().readAllBytes().length).isLessThan(body.length);
    }
  }

  @Test
  void clientIsNotDroppedForTheTimeThatTheServerIsBusy(Vertx vertx) throws IOException {
    byte[] body = new byte[16 << 20];
    Promise<Void> begun = Promise.promise();
    CompletableFuture<Void> free = new CompletableFuture<>();
    Client client =
        serve(
            vertx,
            request -> {
              downloads.send(request, "text/plain", body, () -> {});
              begun.complete();
              free.join();
            });

    try (Socket socket = client.open(client.head("GET", "/"))) {
      Await.result(begun.future());
      world.run(World.seconds(60));
      free.complete(null);

      assertThat(Client.read(socket).body().length()).isEqualTo(body.length);
    }
  }

  @Test
  void clientIsNotDroppedForTheTimeThatAWorkerIsBusy(Vertx vertx) throws IOException {
    byte[] body = new byte[16 << 20];
    Promise<HttpConnection> begun = Promise.promise();
    CompletableFuture<Void> free = new CompletableFuture<>();
    Client client =
        serveOnAWorker(
            vertx,
            request -> {
              downloads.send(request, "text/plain", body, () -> {});
              begun.complete(request.connection());
              free.join();
            });

    try (Socket socket = client.open(client.head("GET", "/"))) {
      Channel channel = Internals.channelOf(Await.result(begun.future()));
      for (int second = 0; second < 60; second++) {
        world.run(World.seconds(1));
        channel.eventLoop().submit(() -> {}).syncUninterruptibly();
      }
      free.complete(null);

      assertThat(Client.read(socket).body().length()).isEqualTo(body.length);
    }
  }

  private static Client serveOnAWorker(Vertx vertx, Handler<HttpServerRequest> handler) {
    HttpServerOptions options = new HttpServerOptions().setHttp2ClearTextEnabled(false);
    Promise<HttpServer> server = Promise.promise();
    vertx.deployVerticle(
        worker ->
            vertx
                .createHttpServer(options)
                .requestHandler(handler)
                .listen(0, "127.0.0.1")
                .onComplete(server),
        new DeploymentOptions().setThreadingModel(ThreadingModel.WORKER));
    return new Client(Await.result(server.future()).actualPort());
  }

  private static Client serve(Vertx vertx, Handler<HttpServerRequest> handler) {
    HttpServer server =
        vertx
            .createHttpServer(new HttpServerOptions().setSendBufferSize(32 << 10))
            .requestHandler(handler);
    return new Client(Await.result(server.listen(0, "127.0.0.1")).actualPort());
  }

  private long heldAfter(int seconds) {
    world.run(World.seconds(seconds));
    return budget.used();
  }
}
