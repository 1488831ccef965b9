package io.corral.impl.client;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.corral.testing.RawServer.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.edge.Edge;
import io.corral.testing.Await;
import io.corral.testing.Certificates;
import io.corral.testing.NameServer;
import io.corral.testing.RawServer;
import io.corral.testing.ReadBuffers;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client that loaders, writers and edges share, over TLS. */
class LazyClientTest {
  private static final String UNTIL_CLOSE = "HTTP/1.1 200 OK\r\n\r\npage";

  @AutoClose private static final NameServer DNS = new NameServer();
  @AutoClose private static RawServer server;
  private static Vertx vertx;
  private static HttpClient client;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    vertx = DNS.newVertx();
    Certificates tls = Certificates.named(directory, "shop_origin", "*.shop_default", "shop.test");
    server = new RawServer(tls.serverContext(vertx));
    client =
        clientOf(
            new HttpClientOptions()
                .setTrustOptions(new PemTrustOptions().addCertPath(tls.certFile().toString())));
  }

  @AfterAll
  static void stop() {
    result(vertx.close());
  }

  @Test
  void bodyWithNoLengthIsWholeOnlyAfterCloseNotify() {
    server.on("/closed", request -> request.send(UNTIL_CLOSE).close());
    server.on("/notified", request -> request.send(UNTIL_CLOSE).socket().shutdownOutput());
    server.on("/cut", request -> request.send(UNTIL_CLOSE).tcp().close());
    server.on("/counted", request -> request.send(ok("page")).tcp().close());

    assertThat(result(get(server.url() + "/closed"))).isEqualTo("page");
    assertThat(result(get(server.url() + "/notified"))).isEqualTo("page");
    assertThat(failure(get(server.url() + "/cut"))).hasMessageContaining("close_notify");
    assertThat(result(get("https://shop.test:" + server.port() + "/counted"))).isEqualTo("page");
  }

  @Test
  void bodyWithNoLengthIsNotWholeWhenThisSideCloses() {
    server.on("/endless", request -> request.send(UNTIL_CLOSE));

    assertThat(
            failure(
                send(
                    client,
                    HttpMethod.GET,
                    server.url() + "/endless",
                    response -> {
                      Future<Buffer> body = response.body();
                      response.request().connection().close();
                      return body;
                    })))
        .hasMessageContaining("closed");
  }

  @Test
  void answerThatIsGivenUpDuringAPauseLeavesNoDirectMemory() {
    server.on("/long", request -> request.send(ok("x".repeat(8 << 20))));
    ReadBuffers buffers = new ReadBuffers();
    RequestOptions options = new RequestOptions().setAbsoluteURI(server.url() + "/long");
    HttpClientResponse paused =
        result(
            onContext(
                () ->
                    client
                        .request(options)
                        .onSuccess(request -> buffers.watch(request.connection()))
                        .onSuccess(MalformedAnswers::keepOutOfTheLog)
                        .compose(request -> request.send().map(HttpClientResponse::pause))));
    buffers.awaitBacklog();

    paused.exceptionHandler(reset -> {}).request().reset();

    Await.until(() -> assertThat(buffers.unreleased()).isZero());
  }

  @Test
  void answerToHeadHasNoBody() {
    server.on("/head", request -> request.send("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n"));

    assertThat(
            result(send(client, HttpMethod.HEAD, server.url() + "/head", HttpClientResponse::body)))
        .isEmpty();
  }

  @Test
  void eachPurgeGetsItsOwnFinalAnswer() {
    String interim = "HTTP/1.1 102 Processing\r\n\r\n";
    server.on("/taken", request -> request.send(interim + ok("")));
    server.on("/refused", request -> request.send(interim + ok("").replace("200", "500")));

    for (int i = 0; i < 2; i++) {
      result(purge("/taken"));
      assertThat(failure(purge("/refused"))).hasMessageContaining("answered 500");
    }
  }

  @Test
  void anyNameMustBeOneThatATrustedCertificateHas() {
    for (String name : List.of("shop_origin", "SHOP_ORIGIN.", "shop_1.shop_default")) {
      assertThat(result(get("https://" + name + ":" + server.port() + "/a"))).isEqualTo("/a");
    }
    for (String name : List.of("other_origin", "shop_default", "a.b.shop_default", "other.test")) {
      assertThat(failure(get("https://" + name + ":" + server.port() + "/a")))
          .isInstanceOf(SSLHandshakeException.class);
    }
    HttpClient withTheJvmsAuthorities = clientOf(new HttpClientOptions());
    String url = "https://shop_origin:" + server.port() + "/a";
    assertThat(failure(send(withTheJvmsAuthorities, HttpMethod.GET, url, HttpClientResponse::body)))
        .isInstanceOf(SSLHandshakeException.class);
  }

  private static HttpClient clientOf(HttpClientOptions options) {
    return new LazyClient(vertx, options, new PoolOptions().setHttp1MaxSize(1)).get();
  }

  private static Future<?> purge(String path) {
    Edge.Purgeable edge =
        (Edge.Purgeable) Edge.varnish("https://shop_varnish.shop_default:" + server.port() + path);
    return onContext(() -> edge.purge(client, List.of("0".repeat(16)), false).mapEmpty());
  }

  private static Future<String> get(String url) {
    return send(client, HttpMethod.GET, url, HttpClientResponse::body);
  }

  private static Future<String> send(
      HttpClient by,
      HttpMethod method,
      String url,
      Function<HttpClientResponse, Future<Buffer>> read) {
    return onContext(
        () ->
            by.request(new RequestOptions().setMethod(method).setAbsoluteURI(url))
                .onSuccess(MalformedAnswers::keepOutOfTheLog)
                .compose(request -> request.send().compose(read))
                .map(Buffer::toString));
  }

  private static <T> Future<T> onContext(Supplier<Future<T>> work) {
    Promise<T> done = Promise.promise();
    vertx.runOnContext(run -> work.get().onComplete(done));
    return done.future();
  }
}
