package io.corral.impl.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CorralException;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class BodiesTest {
  private static final String FULL = "x".repeat(10);

  private final Bodies bodies = new Bodies(10, 15);
  private final Promise<Void> inUse = Promise.promise();
  private final Promise<Void> used = Promise.promise();
  private final Promise<Void> refused = Promise.promise();
  private Client client;

  @BeforeEach
  void listen(Vertx vertx) {
    Router router = Router.router(vertx);
    router.route().handler(this::serve);
    var server = vertx.createHttpServer().requestHandler(router);
    client = new Client(Await.result(server.listen(0, "127.0.0.1")).actualPort());
  }

  @Test
  void aBodyOfUnknownLengthIsRefusedAtTheLimit() {
    used.complete();
    String head = client.with("Transfer-Encoding: chunked").head("POST", "/");

    client.raw(head + "a\r\n" + FULL + "\r\n1\r\nx\r\n").problem(413, "TOO_LARGE");

    assertThat(client.post("/", FULL).status()).isEqualTo(200);
  }

  @Test
  void bodiesShareOneAllowanceUntilTheyHaveBeenUsed() throws IOException {
    try (Socket first = client.open(client.with("Content-Length: 10").head("POST", "/") + FULL)) {
      Await.result(inUse.future());

      client.post("/", FULL).problem(503, "OVERLOADED");

      used.complete();
      assertThat(Client.read(first).status()).isEqualTo(200);
    }
    assertThat(client.post("/", FULL).status()).isEqualTo(200);
  }

  @Test
  void aBodyThatBreaksOffGivesItsRoomBack() throws IOException {
    used.complete();

    client.open(client.with("Content-Length: 10").head("POST", "/") + "123456789").close();

    Await.result(refused.future());
    assertThat(client.post("/", FULL).status()).isEqualTo(200);
  }

  private void serve(RoutingContext context) {
    bodies
        .read(
            context,
            body -> {
              inUse.tryComplete();
              return used.future();
            })
        .onSuccess(done -> context.response().end())
        .onFailure(
            failure -> {
              refused.tryComplete();
              Problem.of(((CorralException) failure).code(), "").send(context.response());
            });
  }
}
