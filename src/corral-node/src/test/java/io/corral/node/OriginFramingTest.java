package io.corral.node;

import static io.corral.testing.RawServer.ok;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.corral.testing.RawServer.Request;
import io.corral.testing.RawServer.Script;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where an origin's answer begins and ends, and which request it belongs to (RFC 9112). */
@Tag("slow")
class OriginFramingTest {
  private static final String OK = "HTTP/1.1 200 OK\r\n";
  private static final String CHUNKED = OK + "Transfer-Encoding: chunked\r\n\r\n";
  private static final String CHUNKS = "4\r\npage\r\n0\r\n\r\n";
  private static final String PROCESSING = "HTTP/1.1 102 Processing\r\n\r\n";

  @AutoClose private static final RawOriginNode SHOP = new RawOriginNode();

  @AfterEach
  void laterKeysGetTheirOwnPages() {
    for (String page : List.of("next", "last")) {
      assertThat(SHOP.read(SHOP.key(ok(page))).body()).isEqualTo(page);
    }
  }

  static Stream<String> wholeAnswers() {
    return Stream.of(
        PROCESSING + ok("page"),
        "HTTP/1.1 100 Continue\r\n\r\n" + PROCESSING + PROCESSING + ok("page"),
        "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\nCache-Control: no-store\r\n\r\n" + ok("page"),
        "HTTP/1.1 199 \r\nContent-Length: 0\r\n\r\n" + CHUNKED + CHUNKS,
        "\r\n" + ok("page") + "\r\n",
        "HTTP/1.1 200\r\nContent-Length: 4\r\n\r\npage",
        "HTTP/1.1 200 " + "\u00e9".repeat(5000) + "\r\ncontent-length:\t004 \r\n\r\npage",
        "HTTP/1.2 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + CHUNKS,
        "HTTP/1.1 203 Non-Authoritative Information\r\nContent-Length: 4\r\n\r\npage",
        "HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 4\r\n\r\npage",
        ok("page", "Content-Length: 4"),
        OK + "Content-Length: 4, 4\r\n\r\npage",
        ok("page", "X-Folded: a\r\n b", "X-Empty:", "X-Long: " + "a".repeat(20_000)),
        ok("page", "Keep-Alive: timeout=x, max", "Alt-Svc: ;=\"", "Upgrade: h2c"),
        ok("page", "Keep-Alive: timeout=99999999999", "Alt-Svc: h2=\":99999999999\"; ma=x"),
        OK + "Transfer-Encoding: CHUNKED\r\n\r\n" + CHUNKS,
        CHUNKED + "2;a=b;c\r\npa\r\n002;q=\"x;\\\"y\"\r\nge\r\n000;last\r\n\r\n",
        CHUNKED + "4 ; a = b\r\npage\r\n0\r\n\r\n",
        CHUNKED + "4\r\npage\r\n0\r\nContent-Encoding: gzip\r\nServer-Timing: db\r\n\r\n");
  }

  @ParameterizedTest
  @MethodSource("wholeAnswers")
  void wholeAnswerIsAValueAndLeavesItsConnectionOfUse(String answer) {
    assertValue(request -> request.send(answer));
    assertValue(request -> trickle(request, answer));

    String next = SHOP.key(ok(""));
    SHOP.read(next);
    assertThat(SHOP.requests(next).get(0).earlier()).isGreaterThanOrEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        OK + "\r\npage",
        "HTTP/1.0 200 OK\r\n\r\npage",
        "HTTP/1.0 200 OK\r\nContent-Length: 4\r\n\r\npage",
        PROCESSING + OK + "Connection: close\r\n\r\npage"
      })
  void answerMayEndWithItsConnection(String answer) {
    assertValue(request -> request.send(answer).close());
  }

  @Test
  void finalAnswerIsAwaitedWhileOtherKeysAreLoaded() throws IOException {
    CompletableFuture<Request> held = new CompletableFuture<>();
    String slow = SHOP.key(request -> held.complete(request.send(PROCESSING)));
    Client client = SHOP.node.client();

    try (Socket read = client.open(client.head("GET", Client.entry("wide", slow)))) {
      Request first = held.orTimeout(60, SECONDS).join();
      assertThat(SHOP.read("wide", SHOP.key(ok("other"))).body()).isEqualTo("other");
      first.send(ok("slow"));

      assertThat(Client.read(read).body()).isEqualTo("slow");
    }
  }

  @Test
  void answerThatIsCutAnywhereFails() {
    for (String answer :
        List.of(PROCESSING + ok("page"), CHUNKED + "1\r\np\r\n0\r\nA: b\r\n\r\n")) {
      for (int i = 0; i < answer.length(); i++) {
        String part = answer.substring(0, i);
        assertFailure(request -> request.send(part).close());
      }
    }
  }

  @Test
  void bodyThatEndsInAResetFails() {
    assertFailure(request -> request.send(OK + "\r\npa").reset());
    assertFailure(request -> trickle(request, "HTTP/1.0 200 OK\r\n\r\npa").reset());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\nConnection: upgrade\r\n\r\n",
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: HTTP/1.1\r\n\r\n" + OK + "\r\npage",
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\npage",
        "HTTP/2.0 200 OK\r\nContent-Length: 4\r\n\r\npage",
        "ICY 200 OK\r\n\r\npage",
        "HTTP/1.1 +200 OK\r\nContent-Length: 4\r\n\r\npage",
        "hunter2 is wrong\r\n\r\n",
        OK + "hunter2\r\nContent-Length: 4\r\n\r\npage",
        OK + "Content-Length : 2\r\n\r\npage",
        OK + "Content-Length: 2\r\n\r\npage",
        OK + "Content-Length: 0\r\n\r\npage",
        OK + "Content-Length: 4\r\nContent-Length: 2\r\n\r\npage",
        "HTTP/1.0 200 OK\r\nContent-Length: 4\r\nContent-Length: 5\r\n\r\npage",
        OK + "Content-Length: -1\r\n\r\npage",
        OK + "Content-Length: +4\r\n\r\npage",
        OK + "Content-Length: hunter2\r\n\r\npage",
        OK + "Content-Length:\r\n\r\npage",
        OK + "Content-Length: 18446744073709551620\r\n\r\npage",
        OK + "Transfer-Encoding: identity\r\nContent-Length: 4\r\n\r\npage",
        OK + "Transfer-Encoding: chunked\r\nContent-Length: 4\r\n\r\n" + CHUNKS,
        OK + "Transfer-Encoding: chunked, chunked\r\n\r\n" + CHUNKS,
        OK + "Transfer-Encoding: chunked, identity\r\n\r\n" + CHUNKS,
        OK + "Transfer-Encoding: compress, chunked\r\n\r\n" + CHUNKS,
        OK + "Transfer-Encoding: chunked;q=1\r\n\r\n" + CHUNKS,
        "HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + CHUNKS,
        CHUNKED + "2\r\npage\r\n0\r\n\r\n",
        CHUNKED + "x\r\npage\r\n0\r\n\r\n",
        CHUNKED + "4\r\npage\r\n\r\n\r\n",
        CHUNKED + "4\r\npage\r\n0x4\r\n\r\n",
        CHUNKED + "4\r\npage\r\n100000000\r\n\r\n",
        "HTTP/1.1 206 Partial Content\r\nContent-Range: bytes 0-3/9\r\nContent-Length: 4\r\n\r\npage",
        "HTTP/1.1 404 Not Found\r\nContent-Length: 9\r\n\r\npage"
      })
  void answerThatIsNotUnderstoodFailsUnquoted(String answer) {
    assertThat(assertFailure(request -> request.send(answer).close())).doesNotContain("hunter2");
  }

  @Test
  void whatFollowsAnAnswerIsNeverTakenForTheNext() {
    String partOfOne = OK + "Content-Length: 4\r\nX-Rest: ";
    for (String answer :
        List.of(ok("page") + ok("more"), ok("page") + partOfOne, CHUNKED + CHUNKS + "more")) {
      SHOP.dropConnection();
      assertValue(request -> request.send(answer));
      laterKeysGetTheirOwnPages();
      assertValue(request -> request.send(answer));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {OK + "Content-Length: 4\r\n\r\nmore", OK, "more"})
  void connectionThatSpeaksUnaskedIsClosed(String surplus) throws IOException {
    String key = SHOP.key(ok("page"));
    SHOP.read(key);
    Request answered = SHOP.requests(key).get(0).send(surplus);

    Await.until(() -> assertThat(answered.socket().isClosed()).isTrue());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        OK + "Content-Length: 4\r\n\r\nmore",
        "more",
        "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
      })
  void surplusThatCrossesTheNextRequestIsNotItsAnswer(String surplus) {
    SHOP.keepConnection();

    assertValue(request -> request.send((request.earlier() > 0 ? surplus : "") + ok("page")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 204 No Content\r\nContent-Length: 4\r\n\r\n",
        "HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked\r\n\r\n",
        "HTTP/1.1 304 Not Modified\r\n\r\npage",
        OK + "Connection: TE, Close\r\nContent-Length: 0\r\n\r\n",
        "HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n"
      })
  void connectionIsNotUsedAgainAfter(String answer) {
    SHOP.read(SHOP.key(answer));
    String next = SHOP.key(ok("page"));

    SHOP.read(next);

    assertThat(SHOP.requests(next)).extracting(Request::earlier).containsExactly(0);
  }

  @Test
  void loadThatFindsItsKeptConnectionClosedGetsANewOne() {
    for (Script drop : List.<Script>of(Request::close, Request::reset)) {
      SHOP.keepConnection();
      String key = SHOP.key(onlyOnANewConnection(drop));

      assertThat(SHOP.read(key).body()).isEqualTo("page");
      assertThat(SHOP.requests(key)).hasSize(2);
    }
  }

  @Test
  void secondTryDoesNotTakeAnotherKeptConnection() throws IOException {
    AtomicInteger arrivals = new AtomicInteger();
    CompletableFuture<Void> together = new CompletableFuture<>();
    Client client = SHOP.node.client();
    List<Socket> reads = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      String key =
          SHOP.key(
              request -> {
                if (arrivals.incrementAndGet() == 3) {
                  together.complete(null);
                }
                together.join();
                request.send(ok(""));
              });
      reads.add(client.open(client.head("GET", Client.entry("wide", key))));
    }
    for (Socket read : reads) {
      try (read) {
        assertThat(Client.read(read).status()).isEqualTo(200);
      }
    }
    String key = SHOP.key(onlyOnANewConnection(Request::close));

    assertThat(SHOP.read("wide", key).body()).isEqualTo("page");
    assertThat(SHOP.requests(key)).hasSize(2);
  }

  @Test
  void waitingLoadsGetTheirOwnPagesFromAnOriginThatClosesWithoutWarning() throws IOException {
    Client client = SHOP.node.client();
    List<Socket> reads = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      String answer = PROCESSING + ok("page" + i);
      boolean closes = i % 3 == 0;
      String key =
          SHOP.key(
              request -> {
                request.send(answer);
                if (closes) {
                  request.close();
                }
              });
      reads.add(client.open(client.head("GET", Client.entry("page", key))));
    }

    for (int i = 0; i < 100; i++) {
      try (Socket read = reads.get(i)) {
        assertThat(Client.read(read).body()).isEqualTo("page" + i);
      }
    }
  }

  @Test
  void onlyAKeptConnectionThatGaveNoAnswerEarnsOneMoreTry() {
    String onNew = SHOP.key(Request::close);
    String onKept = SHOP.key(Request::close);
    String begun = SHOP.key(request -> request.send(OK).close());

    SHOP.dropConnection();
    SHOP.read(onNew).problem(502, "LOAD_FAILED");
    SHOP.keepConnection();
    SHOP.read(onKept).problem(502, "LOAD_FAILED");
    SHOP.keepConnection();
    assertThat(SHOP.read(begun).problem(502, "LOAD_FAILED")).endsWith("answer broke off");

    assertThat(SHOP.requests(onNew)).hasSize(1);
    assertThat(SHOP.requests(onKept)).hasSize(2);
    assertThat(SHOP.requests(begun)).hasSize(1);
  }

  @Test
  void writeGetsItsOwnFinalAnswer() {
    String refused = SHOP.key(PROCESSING + "HTTP/1.1 422 No\r\nContent-Length: 0\r\n\r\n");
    String taken = SHOP.key(PROCESSING + "HTTP/1.1 204 No Content\r\n\r\n");

    assertThat(put(taken).status()).isEqualTo(204);
    assertThat(put(refused).problem(502, "WRITE_FAILED")).endsWith("answered 422");
    assertThat(put(taken).status()).isEqualTo(204);
  }

  @Test
  void writeThatFindsItsKeptConnectionClosedIsRepeatedWithItsId() {
    put(SHOP.key(ok("")));
    String key = SHOP.key(onlyOnANewConnection(Request::close));

    assertThat(put(key).status()).isEqualTo(204);

    assertThat(SHOP.requests(key)).extracting(Request::body).containsExactly("text", "text");
    assertThat(SHOP.requests(key).stream().map(put -> put.header("Idempotency-Key")).distinct())
        .hasSize(1);
  }

  private static Reply put(String key) {
    return SHOP.node.client().send("PUT", Client.entry("page", key), "text");
  }

  private static Script onlyOnANewConnection(Script otherwise) {
    return request -> {
      if (request.earlier() == 0) {
        request.send(ok("page"));
      } else {
        otherwise.run(request);
      }
    };
  }

  private static Request trickle(Request request, String answer) throws IOException {
    for (int i = 0; i < answer.length(); i++) {
      request.send(answer.substring(i, i + 1));
    }
    return request;
  }

  private static void assertValue(Script script) {
    String key = SHOP.key(script);
    assertThat(SHOP.read(key).body()).isEqualTo("page");
    assertThat(SHOP.read(key).header("Cache-Status")).contains("hit");
  }

  /** Asserts that nothing is kept of it either, and returns the reason. */
  private static String assertFailure(Script script) {
    String key = SHOP.key(script);
    String reason = SHOP.read(key).problem(502, "LOAD_FAILED");
    SHOP.origin.on("/" + key, request -> request.send(ok("mended")));
    assertThat(SHOP.read(key).body()).isEqualTo("mended");
    return reason;
  }
}
