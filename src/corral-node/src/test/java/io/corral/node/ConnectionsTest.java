package io.corral.node;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.config.Sizes;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.RawServer;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server with room for four connections, of which it keeps three alive. */
@ExtendWith(VertxExtension.class)
class ConnectionsTest {
  private static final String REQUEST = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
  private static final String CHUNKED = "Transfer-Encoding: chunked\r\n";

  private final List<Socket> sockets = new ArrayList<>();
  private Client client;

  @BeforeEach
  void listen(Vertx vertx) {
    Connections connections = new Connections(20 * Sizes.KB, false, 60);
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
    for (int kept = 0; kept < 3; kept++) {
      assertThat(headOf(open(REQUEST))).contains("200 OK").doesNotContainIgnoringCase("close");
    }

    Socket fourth = open(REQUEST);

    assertThat(headOf(fourth)).containsIgnoringCase("connection: close");
    assertThat(fourth.getInputStream().readAllBytes()).asString().isEqualTo("answer");
  }

  @Test
  void keptConnectionStaysOpenHoweverManyOthersHaveCome() throws IOException {
    Socket kept = open(REQUEST);
    headOf(kept);
    open("");
    open("");
    open("");
    assertThat(headOf(open(REQUEST))).contains("200 OK");

    kept.getOutputStream().write(REQUEST.getBytes(US_ASCII));

    assertThat(headOf(kept)).contains("200 OK").doesNotContainIgnoringCase("close");
  }

  @Test
  void connectionThatHasSentALongLineTakesTheRoomOfMore() throws IOException {
    Socket first = open(withHeaders("Cookie: x" + " ".repeat(3000) + "\r\n"));
    assertThat(headOf(first)).doesNotContainIgnoringCase("close");
    assertThat(headOf(open(REQUEST))).doesNotContainIgnoringCase("close");
    first.getOutputStream().write(REQUEST.getBytes(US_ASCII));
    assertThat(headOf(first)).doesNotContainIgnoringCase("close");

    assertThat(headOf(open(REQUEST))).containsIgnoringCase("connection: close");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1;%s\r\nx\r\n0\r\n\r\n", "0\r\nA: %s\r\n\r\n"})
  void longLineInABodyDoesToo(String body) throws IOException {
    assertThat(headOf(open(REQUEST))).doesNotContainIgnoringCase("close");
    assertThat(headOf(open(REQUEST))).doesNotContainIgnoringCase("close");

    Socket third = open(withHeaders(CHUNKED) + body.formatted("x".repeat(1200)));

    assertThat(third.getInputStream().readAllBytes()).asString().contains("200 OK");
  }

  @Test
  void connectionThatIsNotKeptCountsUntilItsBodyHasEnded() throws IOException {
    for (int kept = 0; kept < 3; kept++) {
      headOf(open(REQUEST));
    }
    Socket older = open(withHeaders("Content-Length: 1\r\n"));
    headOf(older);
    headOf(open(withHeaders("Content-Length: 1\r\n")));

    assertThat(older.getInputStream().readAllBytes()).asString().isEqualTo("answer");
  }

  @Test
  void soDoesOneThatLosesItsPlaceAfterItsLastRead() throws IOException {
    headOf(open(REQUEST));
    headOf(open(REQUEST));
    Socket third =
        open(REQUEST + withHeaders("Content-Length: 1\r\nA: " + "x".repeat(1200) + "\r\n"));

    // With its buffer, it alone takes more than unfinished requests may.
    assertThat(third.getInputStream().readAllBytes())
        .asString()
        .doesNotContainIgnoringCase("close");
  }

  @Test
  void oldestHeadThatDoesNotEndMakesWayForANewer() throws IOException {
    // Each begins behind a whole request, whose answer shows that it has been read.
    String unfinished = REQUEST + REQUEST.strip() + "\r\n" + "a: b\r\n".repeat(25);
    Socket older = open(unfinished);
    headOf(older);
    Socket newer = open(unfinished);
    headOf(newer);

    assertThat(older.getInputStream().readAllBytes()).asString().isEqualTo("answer");
    newer.getOutputStream().write("\r\n".getBytes(US_ASCII));
    assertThat(headOf(newer)).contains("200 OK");
  }

  @Test
  void largeHeadCountsUntilItsBodyHasEnded() throws IOException {
    String head = withHeaders("Content-Length: 1\r\n" + "a: b\r\n".repeat(48));
    Socket older = open(head);
    headOf(older);
    Socket newer = open(head);
    headOf(newer);

    assertThat(older.getInputStream().readAllBytes()).asString().isEqualTo("answer");
    newer.getOutputStream().write(("x" + REQUEST).getBytes(US_ASCII));
    assertThat(headOf(newer)).contains("200 OK");
  }

  @Test
  void pipelinedRequestCountsWithItsHeaders() throws IOException {
    Socket greedy = open(REQUEST + withHeaders("a: b\r\n".repeat(100)));

    assertThat(greedy.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void clientThatPipelinesMoreThanFitsIsDroppedAndItsRoomIsFreeAgain() throws IOException {
    Socket greedy = open(REQUEST.repeat(20));
    assertThat(greedy.getInputStream().read()).isEqualTo(-1);

    for (int client = 0; client < 2; client++) {
      Socket modest = open(REQUEST.repeat(5));
      for (int answer = 0; answer < 5; answer++) {
        assertThat(headOf(modest)).contains("200 OK");
      }
    }
  }

  @Test
  void bodyCountsOnlyWhileItWaitsBehindAnotherRequest() throws IOException {
    String put = "PUT / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s";

    assertThat(headOf(open(put.formatted(6000, "x".repeat(6000))))).contains("200 OK");
    // All of it comes in one read, and the heads alone would just fit.
    Socket greedy = open(REQUEST.repeat(5) + put.formatted(100, "x".repeat(100)));
    assertThat(greedy.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void clientThatAlwaysHasABodyWaitingIsChargedOnlyForThoseThatWait() throws IOException {
    String put =
        "PUT / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 300\r\n\r\n" + "x".repeat(300);
    Socket steady = open(put.repeat(3));

    for (int answer = 0; answer < 15; answer++) {
      assertThat(headOf(steady)).contains("200 OK");
      steady.getOutputStream().write(put.getBytes(US_ASCII));
    }
  }

  @Test
  void oldestConnectionThatSendsNothingMakesWayForAProbe() throws IOException {
    for (int silent = 0; silent < 5; silent++) {
      open("");
    }

    assertThat(client.get("/").body()).isEqualTo("answer");

    assertThat(sockets.get(0).getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void connectionThatHasJustOpenedGetsTimeToAskUnlessAQuarterMoreHaveCome() throws IOException {
    for (int silent = 0; silent < 4; silent++) {
      open("");
    }
    assertThat(headOf(open(REQUEST))).contains("200 OK");

    sockets.get(0).getOutputStream().write(REQUEST.getBytes(US_ASCII));
    assertThat(headOf(sockets.get(0))).contains("200 OK");
    for (int silent = 0; silent < 3; silent++) {
      open("");
    }

    assertThat(sockets.get(1).getInputStream().read()).isEqualTo(-1);
  }

  @AfterEach
  void closeSockets() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private Socket open(String request) throws IOException {
    Socket socket = client.open(request);
    sockets.add(socket);
    return socket;
  }

  private static String withHeaders(String lines) {
    return REQUEST.strip() + "\r\n" + lines + "\r\n";
  }

  private static String headOf(Socket socket) throws IOException {
    return RawServer.readHead(socket.getInputStream());
  }
}
