package io.corral.node;

import static io.corral.testing.Client.entry;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Health;
import io.corral.node.view.StatusView;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.corral.testing.RawServer;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node with the least {@code maxMemory}: what it takes from an origin, and what it shows. */
class SmallBudgetTest {
  private static final int MB = 1 << 20;
  private static final String CHUNKED = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

  private final List<Socket> sockets = new ArrayList<>();
  @AutoClose private RawServer origin;
  @AutoClose private TestNode node;
  private Client client;

  @BeforeEach
  void start() throws IOException {
    origin = new RawServer();
    node =
        TestNode.start(
            """
            http: {port: 0}
            maxMemory: 16MB
            caches:
              page: {ttl: 1h, loadTimeout: 1m, loader: {url: "SITE/{key}"}, writer: {url: "SITE/{key}"}}
            """
                .replace("SITE", origin.url()));
    client = node.client();
  }

  /** The scrape itself is a report. */
  @AfterEach
  void allRoomComesBack() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    Await.until(
        () ->
            assertThat(client.get("/metrics").body().lines())
                .filteredOn(line -> line.matches("corral_memory_bytes(?!.*(tiers|bookkeeping)).*"))
                .isNotEmpty()
                .allMatch(line -> line.endsWith(line.contains("reports") ? " 8192.0" : " 0.0")));
  }

  @Test
  void bodyThatIsAnnouncedTooLargeIsNotWaitedFor() {
    origin.on("/a", asked -> asked.send("HTTP/1.1 200 OK\r\nContent-Length: 9000000\r\n\r\n"));

    assertTooLarge();
  }

  @Test
  void bodyThatNeverEndsIsCutOff() {
    String chunk = chunk("x".repeat(MB / 16));
    origin.on(
        "/a",
        asked -> {
          asked.send(CHUNKED);
          while (true) {
            asked.send(chunk);
          }
        });

    assertTooLarge();
  }

  @Test
  void bodyThatIsTooLargeOnlyOnceUnpackedIsRefused() throws IOException {
    String answer = answer("gzip", "x".repeat(9 * MB));
    origin.on("/a", asked -> asked.send(answer));

    assertTooLarge();
  }

  @ParameterizedTest
  @ValueSource(strings = {"announced", "chunked", "gzip"})
  void largeBodiesThatDoNotFitTogetherAllArrive(String framing) throws IOException {
    for (int key = 0; key < 8; key++) {
      String answer = answer(framing, ("" + key).repeat(MB));
      origin.on("/" + key, asked -> asked.send(answer));
    }
    for (int key = 0; key < 8; key++) {
      sockets.add(client.open(client.head("HEAD", entry("page", "" + key))));
    }

    for (Socket socket : sockets) {
      Reply reply = Client.read(socket);
      assertThat(reply.status()).isEqualTo(200);
      assertThat(reply.header("Content-Length")).isEqualTo("" + MB);
    }
  }

  @Test
  void refusalsShowInTheMetricsAndTheStatusWhileTheProbesAnswer() throws IOException {
    client.get(entry("page", "a"));
    assertThat(Health.of(status(), 1).problems()).isEmpty();
    String put = client.with("Content-Length: " + 3 * MB / 2).head("PUT", entry("page", "a"));
    sockets.add(client.open(put + "x".repeat(MB)));
    Await.until(
        () ->
            assertThat(client.get("/metrics").body())
                .contains("corral_memory_bytes{use=\"bodies\"} 3153920.0"));

    client.raw(put).problem(503, "OVERLOADED");

    assertThat(client.get("/health/live").status()).isEqualTo(200);
    assertThat(client.get("/metrics").body())
        .contains("corral_memory_refusals_total{use=\"bodies\"} 1.0")
        .contains("corral_memory_refusals_total{use=\"reads\"} 0.0")
        .contains("corral_memory_limit_bytes 1.6777216E7")
        .containsPattern("corral_local_limit_bytes\\{cache=\"page\"} [1-9]");
    ClusterStatus status = status();
    JsonObject memory = status.json().getJsonObject("memory");
    assertThat(memory.getLong("forTiers") + memory.getLong("forWork"))
        .isCloseTo(14L * MB, within(10L));
    assertThat(status.sumOf("page", "localLimit")).isBetween(1L, memory.getLong("forTiers"));
    assertThat(status.json().getJsonArray("findings").encode()).contains("raise maxMemory");
    assertThat(StatusView.of(status, Health.of(status, 1)))
        .startsWith("Unhealthy:")
        .anyMatch(line -> line.contains("is refusing request bodies for lack of memory"))
        .anyMatch(line -> line.matches(".* held .* 3\\.\\dMB of 16.0MB"))
        .anyMatch(line -> line.matches("bodies +3.0MB +1"));
  }

  private void assertTooLarge() {
    assertThat(client.get(entry("page", "a")).problem(502, "LOAD_FAILED")).contains("maxMemory");
    assertThat(client.get(entry("page", "small")).body()).isEqualTo("/small");
  }

  private ClusterStatus status() {
    return new ClusterStatus(new JsonObject(client.get("/v1/status").body()));
  }

  private static String answer(String framing, String body) throws IOException {
    if (framing.equals("gzip")) {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
        out.write(body.getBytes(ISO_8859_1));
      }
      return RawServer.ok(packed.toString(ISO_8859_1), "Content-Encoding: gzip");
    }
    return framing.equals("chunked") ? CHUNKED + chunk(body) + chunk("") : RawServer.ok(body);
  }

  private static String chunk(String text) {
    return Integer.toHexString(text.length()) + "\r\n" + text + "\r\n";
  }
}
