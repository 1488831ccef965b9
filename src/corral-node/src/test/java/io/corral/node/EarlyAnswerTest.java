package io.corral.node;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Listener;
import io.corral.testing.RawServer;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An origin that answers a write before it has read the body. */
@Tag("slow")
class EarlyAnswerTest {
  /** More than the sockets' buffers hold. */
  private static final int LENGTH = 8_000_000;

  private final Promise<Socket> accepted = Promise.promise();
  private final Listener origin = new Listener(0, accepted::tryComplete);

  @AutoClose
  private final TestNode node =
      TestNode.start(
          """
          http: {port: 0}
          caches:
            page: {ttl: 1h, writer: {url: "http://127.0.0.1:%d/{key}"}}
          """
              .formatted(origin.port()));

  @AfterEach
  void stopListening() {
    origin.close();
  }

  @Test
  void refusedBodyIsDroppedWithItsConnection() throws IOException {
    Future<Client.Reply> reply = put();
    try (Socket socket = answer("500 Internal Server Error")) {
      Await.result(reply).problem(502, "WRITE_FAILED");

      assertThat(socket.getInputStream().readNBytes(LENGTH).length).isLessThan(LENGTH);
    }
  }

  @Test
  void acceptedBodyArrivesWhole() throws IOException {
    Future<Client.Reply> reply = put();
    try (Socket socket = answer("202 Accepted")) {
      assertThat(socket.getInputStream().readNBytes(LENGTH).length).isEqualTo(LENGTH);

      assertThat(Await.result(reply).status()).isEqualTo(204);
    }
  }

  private Future<Client.Reply> put() {
    Client client = node.client().with("Content-Type: text/plain");
    return Future.fromCompletionStage(
        CompletableFuture.supplyAsync(
            () -> client.send("PUT", Client.entry("page", "a"), "x".repeat(LENGTH))));
  }

  /** Reads the request's head, and no more. */
  private Socket answer(String status) throws IOException {
    Socket socket = Await.result(accepted.future());
    socket.setSoTimeout(60_000);
    RawServer.readHead(socket.getInputStream());
    String answer = "HTTP/1.1 " + status + "\r\nContent-Length: 0\r\n\r\n";
    socket.getOutputStream().write(answer.getBytes(US_ASCII));
    return socket;
  }
}
