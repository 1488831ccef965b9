package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.config.Sizes;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A server with room for two connections that are kept, and four that are new. */
@ExtendWith(VertxExtension.class)
class ConnectionsTest {
  private static final String REQUEST = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";

  private Client client;

  @BeforeEach
  void listen(Vertx vertx) {
    Connections connections = new Connections(30 * Sizes.KB, false, 60);
    HttpServer server =
        vertx
            .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
            .connectionHandler(connections::onOpened)
            .requestHandler(
                request -> {
                  connections.onRequest(request);
                  vertx.setTimer(20, later -> request.response().end("answer"));
                });
    client = new Client(Await.result(server.listen(0, "127.0.0.1")).actualPort());
  }

  @Test
  void connectionBeyondThoseThatAreKeptGetsItsAnswerAndIsClosed() throws IOException {
    try (Socket first = client.open(REQUEST)) {
      assertThat(headOf(first)).contains("200 OK").doesNotContainIgnoringCase("close");
      try (Socket second = client.open(REQUEST)) {
        assertThat(headOf(second)).doesNotContainIgnoringCase("close");
        try (Socket third = client.open(REQUEST)) {
          assertThat(headOf(third)).containsIgnoringCase("connection: close");
          assertThat(third.getInputStream().readAllBytes()).asString().isEqualTo("answer");
        }
      }
    }
  }

  @Test
  void oldestConnectionThatSendsNothingMakesWayForAProbe() throws IOException {
    List<Socket> silent = new ArrayList<>();
    try {
      for (int i = 0; i < 4; i++) {
        silent.add(client.open(""));
      }

      assertThat(client.get("/").body()).isEqualTo("answer");

      assertThat(silent.get(0).getInputStream().read()).isEqualTo(-1);
    } finally {
      for (Socket socket : silent) {
        socket.close();
      }
    }
  }

  private static String headOf(Socket socket) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = socket.getInputStream().read();
      assertThat(next).isNotNegative();
      head.append((char) next);
    }
    return head.toString();
  }
}
