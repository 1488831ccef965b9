package io.corral.node;

import static io.corral.testing.Client.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.testing.Await;
import io.corral.testing.Certificates;
import io.corral.testing.Client;
import io.corral.testing.Ports;
import io.corral.testing.PostgresServer;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.junit5.VertxExtension;
import io.vertx.pgclient.PgConnection;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A node with every kind of secret, over HTTPS, while all that it signs in to fails. */
@ExtendWith(VertxExtension.class)
@Tag("slow")
class SecretsTest {
  /** Every secret but the key has this in it. */
  private static final String MARK = "hunter2";

  private static final String TOKEN = MARK + "-token";
  private static final String READ_TOKEN = MARK + "-read";
  private static final String FILE =
      """
      namespace: secrets-%1$d
      confirmTimeout: 500ms
      redis: "redis://corral:${file:redis}@127.0.0.1:%2$d"
      cluster: {port: %3$d, tls: {certFile: cert.pem, keyFile: key.pem, caFile: cert.pem}}
      http:
        port: %1$d
        token: ${file:token}
        readToken: ${file:read}
        tls: {certFile: cert.pem, keyFile: key.pem}
      outbox: {url: "postgresql://corral@127.0.0.1:%4$d/postgres", password: "${file:outbox}"}
      caches:
        page: {ttl: 1h, loadTimeout: 1s, loader: {%5$s}, writer: {%5$s}}
        queued: {ttl: 1h, loader: {%5$s}, writer: {%5$s, mode: behind}}
        down: {ttl: 1h, loader: {%6$s}, writer: {%6$s}}
        plain: {ttl: 1h, loader: {%7$s}, writer: {%7$s}}
      """;

  private final int port = Ports.free();
  private final StringBuilder said = new StringBuilder();
  private final List<String> originHeard = new CopyOnWriteArrayList<>();
  private HttpClient https;

  @TempDir Path directory;

  @Test
  void noSecretIsInTheLogAnErrorTheStatusOrTheMetrics(Vertx vertx) throws Exception {
    Certificates tls = Certificates.create(directory);
    https = trusting(vertx, tls);
    for (String name : List.of("redis", "token", "read", "outbox", "query", "header")) {
      Files.writeString(directory.resolve(name), MARK + "-" + name + "\n");
    }
    Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost\n");
    int origin =
        Await.result(vertx.createNetServer().connectHandler(this::misbehave).listen(0, "127.0.0.1"))
            .actualPort();
    try (RedisServer redis = new RedisServer("--appendonly", "yes");
        PostgresServer postgres = new PostgresServer()) {
      redis.call("ACL", "SETUSER", "corral", "on", ">" + MARK + "-redis", "~*", "&*", "+@all");
      PgConnection admin = postgres.connect(vertx, "postgres").noticeHandler(notice -> {});
      run(admin, Files.readString(Path.of("conf/outbox.sql")));
      run(admin, "CREATE ROLE corral SUPERUSER LOGIN PASSWORD '" + MARK + "-outbox'");
      String yaml =
          FILE.formatted(
              port,
              redis.port(),
              Ports.free(),
              postgres.port(),
              target("http", origin),
              target("http", Ports.free()),
              target("https", origin));
      try (NodeProcess node = new NodeProcess(directory, "node", yaml)) {
        node.awaitOutput("Ready at https://127.0.0.1:" + port);
        failCallers();
        failOrigins();
        report();

        run(admin, "ALTER ROLE corral PASSWORD 'another'");
        run(
            admin,
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'corral'");
        redis.call("ACL", "SETUSER", "corral", "resetpass", ">another");
        redis.call("CLIENT", "KILL", "USER", "corral");
        node.awaitOutput("password authentication failed");
        node.awaitOutput("refused the user or password");
        assertThat(send(TOKEN, "DELETE", entry("page", "1"))).isEqualTo(503);
        assertThat(send(TOKEN, "PUT", entry("queued", "1"))).isGreaterThan(500);
        report();
        said.append(node.output());
      }
    }

    assertThat(String.join("", originHeard))
        .contains("?key=" + MARK + "-query ", "Bearer " + MARK + "-header\r\n");
    List<String> secrets = new ArrayList<>(Files.readAllLines(tls.keyFile()).subList(1, 20));
    secrets.add(MARK);
    assertThat(said.toString().lines())
        .anyMatch(line -> line.contains("<masked>"))
        .filteredOn(line -> secrets.stream().anyMatch(secret -> holds(line, secret)))
        .isEmpty();
  }

  private void failCallers() throws Exception {
    assertThat(send(TOKEN + "x", "GET", "/v1/status")).isEqualTo(401);
    assertThat(send(READ_TOKEN, "DELETE", entry("page", "1"))).isEqualTo(403);
    assertThat(send(TOKEN, "GET", "/nowhere?token=" + TOKEN)).isEqualTo(404);
    Client withoutTls = new Client(port).with("Authorization: Bearer " + TOKEN);
    assertThatThrownBy(() -> withoutTls.get("/v1/status")).isInstanceOf(UncheckedIOException.class);
  }

  private void failOrigins() throws Exception {
    for (String path :
        List.of(
            entry("page", "quote"),
            entry("page", "redirect"),
            entry("page", "echo"),
            entry("page", "garble"),
            entry("page", "chunk"),
            entry("page", "hang-up"),
            entry("page", "silent"),
            entry("down", "1"),
            entry("plain", "1"))) {
      assertThat(send(READ_TOKEN, "GET", path)).as(path).isIn(502, 504);
      assertThat(send(TOKEN, "PUT", path)).as(path).isEqualTo(502);
    }
    assertThat(send(TOKEN, "PUT", entry("queued", "quote"))).isIn(204, 503);
    Await.until(
        () -> {
          send(READ_TOKEN, "GET", "/v1/caches/queued/dead-letters");
          assertThat(said.substring(said.lastIndexOf("dead-letters"))).contains("answered 403");
        });
  }

  private void report() throws Exception {
    for (String path :
        List.of("/v1/status", "/metrics", "/v1/caches/page/top", "/v1/caches/page/copies/quote")) {
      assertThat(send(READ_TOKEN, "GET", path)).as(path).isEqualTo(200);
    }
  }

  /** An origin that fails in the way that the key names, and repeats the request where it can. */
  private void misbehave(NetSocket socket) {
    socket.handler(
        bytes -> {
          String request = bytes.toString();
          originHeard.add(request);
          String uri = request.matches("(?s)(GET|PUT) /.*") ? request.split(" ", 3)[1] : "";
          String head = "Connection: close\r\nContent-Length: " + bytes.length() + "\r\n\r\n";
          switch (uri.replaceFirst("\\?.*", "")) {
            case "/quote" -> socket.write("HTTP/1.1 403 " + uri + "\r\n" + head + request);
            case "/redirect" ->
                socket.write("HTTP/1.1 302 Found\r\nLocation: " + uri + "\r\n" + head + request);
            case "/echo" -> socket.write(request);
            case "/garble" -> socket.write(uri + " was not found\r\n\r\n");
            case "/chunk" ->
                socket.write(
                    "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + uri + "\r\n");
            case "/silent" -> {}
            case "/hang-up" -> socket.close();
            default -> socket.write("HTTP/1.1 400 Bad Request\r\n\r\n");
          }
        });
  }

  private int send(String token, String method, String path) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + path))
            .method(method, HttpRequest.BodyPublishers.ofString(method.equals("PUT") ? "v" : ""))
            .header("Authorization", "Bearer " + token)
            .timeout(Duration.ofMinutes(1))
            .build();
    HttpResponse<String> response = https.send(request, HttpResponse.BodyHandlers.ofString());
    said.append(
        String.join("\n", request.uri().getPath(), "" + response.headers(), response.body(), ""));
    return response.statusCode();
  }

  private static boolean holds(String line, String secret) {
    return line.toLowerCase(Locale.ROOT).contains(secret.toLowerCase(Locale.ROOT));
  }

  private static String target(String scheme, int port) {
    return "url: '%s://127.0.0.1:%d/{key}?key=${file:query}', ".formatted(scheme, port)
        + "headers: {Authorization: 'Bearer ${file:header}'}";
  }

  private static HttpClient trusting(Vertx vertx, Certificates tls) throws Exception {
    PemTrustOptions trust = new PemTrustOptions().addCertPath(tls.certFile().toString());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagerFactory(vertx).getTrustManagers(), null);
    return HttpClient.newBuilder().sslContext(context).build();
  }

  private static void run(PgConnection connection, String sql) {
    Await.result(connection.query(sql).execute());
  }
}
