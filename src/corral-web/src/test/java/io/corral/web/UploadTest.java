package io.corral.web;

import static io.corral.web.SmallNode.KB;
import static io.corral.web.SmallNode.MB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.http.Stalls;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.Socket;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Request bodies, on a node that has room for one value of 1.6MB. */
@ExtendWith(VertxExtension.class)
class UploadTest {
  private static final String ENTRY = Client.entry("product", "a");
  private static final String VALUE =
      IntStream.range(0, 150_000).mapToObj("%07d"::formatted).collect(Collectors.joining());

  private SmallNode node;
  private Client client;

  @BeforeEach
  void start(Vertx vertx) {
    node = new SmallNode(vertx);
    client = node.client.with("Content-Type: text/plain");
  }

  @AfterEach
  void allRoomComesBack() {
    node.awaitNoWork();
    assertThat(client.send("PUT", ENTRY, VALUE).status()).isEqualTo(204);
  }

  @Test
  void bodyOfUnknownLengthArrivesWhole() {
    assertThat(client.raw(chunked() + chunk("a") + chunk(VALUE) + chunk("")).status())
        .isEqualTo(204);

    assertThat(("a" + VALUE).equals(node.origin.get("a"))).isTrue();
  }

  @Test
  void bodyOfUnknownLengthIsRefusedAtTheLimitWithoutItsEnd() {
    assertThat(client.raw(chunked() + chunk(VALUE) + chunk(VALUE)).problem(413, "TOO_LARGE"))
        .contains("maxMemory");
  }

  @Test
  void bodyThatIsAnnouncedTooLargeIsNotAskedFor() {
    Client asking = client.with("Expect: 100-continue").with("Content-Length: " + 2 * MB);

    asking.send("PUT", ENTRY).problem(413, "TOO_LARGE");
  }

  @Test
  void promiseOfABodyHoldsNoRoom() throws IOException {
    Client asking = client.with("Expect: 100-continue").with("Content-Length: " + VALUE.length());
    try (Socket promising = client.open(asking.head("PUT", ENTRY))) {
      assertThat(Client.read(promising).status()).isEqualTo(100);

      assertThat(node.held("bodies")).isEqualTo(Stalls.WAITING_REQUEST_BYTES);
    }
  }

  @Test
  void bodiesShareTheRoomUntilTheyHaveBeenUsed() throws IOException {
    try (Socket first = allButTheLastByte()) {
      client.send("PUT", ENTRY, VALUE).problem(503, "OVERLOADED");
      assertThat(client.post("/v1/invalidations", "{\"tags\": [\"a\"]}").status()).isEqualTo(204);

      first.getOutputStream().write("!".getBytes(UTF_8));
      assertThat(Client.read(first).status()).isEqualTo(204);
    }
    assertThat((VALUE + "!").equals(node.origin.get("a"))).isTrue();
  }

  @Test
  void bodyThatBreaksOffGivesItsRoomBackAndIsNotWritten() throws IOException {
    allButTheLastByte().close();

    node.awaitNoWork();
    assertThat(node.origin).isEmpty();
  }

  @Test
  void jsonIsChargedForWhatItTakesOnceParsed() {
    String dense = "{\"tags\": [" + "[],".repeat(100 * KB) + "[]]}";

    assertThat(client.post("/v1/invalidations", dense).problem(413, "TOO_LARGE"))
        .contains("maxMemory");
  }

  private Socket allButTheLastByte() throws IOException {
    String head = client.with("Content-Length: " + (VALUE.length() + 1)).head("PUT", ENTRY);
    Socket socket = client.open(head + VALUE);
    Await.until(
        () ->
            assertThat(node.held("bodies"))
                .isEqualTo(3L * VALUE.length() + Stalls.WAITING_REQUEST_BYTES));
    return socket;
  }

  private String chunked() {
    return client.with("Transfer-Encoding: chunked").head("PUT", ENTRY);
  }

  private static String chunk(String text) {
    return Integer.toHexString(text.length()) + "\r\n" + text + "\r\n";
  }
}
