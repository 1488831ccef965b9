package io.corral.web;

import static io.corral.testing.Await.result;
import static io.corral.web.SmallNode.KB;
import static io.corral.web.SmallNode.MB;
import static io.corral.web.SmallNode.SOCKET_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.corral.CorralCache;
import io.corral.impl.http.Stalls;
import io.corral.testing.Await;
import io.corral.testing.Certificates;
import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.corral.testing.ReadBuffers;
import io.corral.testing.Status;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Responses to clients that read slowly, or not at all. */
@ExtendWith(VertxExtension.class)
class DownloadsTest {
  private static final String LARGE = noise(MB + 5);
  private static final String PATH = Client.entry("product", "large");
  private static final long SLICE = 32 * KB + Stalls.WAITING_REQUEST_BYTES;

  /** The sockets take so many requests, but not their answers. */
  private static final int UNREAD = 500;

  private static Certificates certificates;

  private final List<Socket> sockets = new ArrayList<>();
  private Vertx vertx;
  private SmallNode node;
  private HttpClientAgent http;

  @BeforeAll
  static void makeCertificate(@TempDir Path directory) throws Exception {
    certificates = Certificates.create(directory);
  }

  @BeforeEach
  void start(Vertx given) {
    vertx = given;
    node = new SmallNode(vertx);
    cache("large", LARGE);
  }

  @AfterEach
  void allRoomComesBack() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    node.awaitNoWork();
  }

  @Test
  void manyReadersOfOneValueAreChargedForItOnce() throws IOException {
    for (int reader = 0; reader < 20; reader++) {
      ask(node.client.head("GET", PATH));
    }

    awaitReaders(20);
    assertThat(LARGE.equals(Client.read(sockets.get(0)).body())).isTrue();
    awaitReaders(19);
  }

  @ParameterizedTest
  @CsvSource({
    "HTTP_1_1, false, false",
    "HTTP_1_1, true, false",
    "HTTP_1_1, false, true",
    "HTTP_2, false, false",
    "HTTP_2, true, false",
    "HTTP_2, true, true"
  })
  void largeValueWaitsForItsReaderAndArrivesWhole(
      HttpVersion version, boolean tls, boolean compressed) {
    connect(version, tls, compressed);

    HttpClientResponse response = paused();
    awaitReaders(1);
    Future<Buffer> body = response.body();
    response.resume();

    assertThat(response.version()).isEqualTo(version);
    assertThat(LARGE.equals(result(body).toString())).isTrue();
    Future<Buffer> ofHead =
        http.request(HttpMethod.HEAD, PATH)
            .compose(request -> request.send().compose(HttpClientResponse::body));
    assertThat(result(ofHead).length()).isZero();
  }

  @Test
  void serverThatCompressesAddsNoBodyToAHeadOrA304() {
    HttpClientAgent plain =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false)
                .setDefaultHost("127.0.0.1")
                .setDefaultPort(
                    node.listen(new HttpServerOptions().setCompressionSupported(true))));
    String etag = node.client.get(PATH).header("ETag");
    RequestOptions head = new RequestOptions().setMethod(HttpMethod.HEAD);

    for (RequestOptions options :
        List.of(
            new RequestOptions(head).setURI(PATH),
            new RequestOptions(head).setURI("/"),
            new RequestOptions().setURI(PATH).putHeader("If-None-Match", etag))) {
      Future<Integer> length =
          plain
              .request(options.putHeader("Accept-Encoding", "gzip"))
              .compose(request -> request.send().compose(HttpClientResponse::body))
              .map(Buffer::length);
      assertThat(result(length)).as(options.getURI()).isZero();
    }
  }

  @Test
  void headTellsTheLengthAndNeedsNoRoom() throws IOException {
    Runnable release = node.crowd();

    Reply head = Client.read(ask(node.client.head("HEAD", PATH)));

    assertThat(head.header("Content-Length")).isEqualTo("" + LARGE.length());
    assertThat(head.body()).isEmpty();
    release.run();
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_1_1", "HTTP_2"})
  void clientThatDoesNotReadGivesWayToOneThatIsRefused(HttpVersion version) {
    String other = cache("other", noise(MB / 2));
    String small = cache("small", "a value");
    connect(version, false, false);
    HttpClientResponse stalled = paused();
    Future<Buffer> body = stalled.body();
    awaitReaders(1);
    Runnable release = node.crowd();

    Reply refused = node.client.get(other);
    assertThat(refused.problem(503, "OVERLOADED")).contains("responses");
    assertThat(refused.header("ETag")).isNull();
    assertThat(node.client.get(small).body()).isEqualTo("a value");

    Await.until(() -> assertThat(node.client.get(other).body().length()).isEqualTo(MB / 2));
    stalled.resume();
    Await.failure(body);
    release.run();
  }

  @Test
  void modestValuesThatManyStreamsLeaveUnreadAreChargedForAndDropped() {
    String path = cache("medium", noise(60 * KB));
    connect(HttpVersion.HTTP_2, false, false);
    for (int stream = 0; stream < 50; stream++) {
      http.request(HttpMethod.GET, path)
          .compose(request -> request.send().map(HttpClientResponse::pause));
    }
    Await.until(() -> assertThat(node.held("responses")).isGreaterThan(40 * SLICE));
    Runnable release = node.crowd();

    Await.until(() -> assertThat(node.client.get(PATH).status()).isEqualTo(200));

    release.run();
  }

  @Test
  void pipelinedRequestsWaitUntilTheAnswersBeforeThemAreRead() throws IOException {
    String value = noise(60 * KB);
    String path = cache("medium", value);
    Socket socket = ask(keptAlive(path).repeat(100) + keptAlive(PATH).repeat(2) + keptAlive(path));

    for (int answer = 0; answer < 100; answer++) {
      assertThat(value.equals(Client.read(socket).body())).isTrue();
      assertThat(Status.count(node.corral, "get_local")).isLessThan(answer + 10);
    }
    for (String expected : List.of(LARGE, LARGE, value)) {
      assertThat(expected.equals(Client.read(socket).body())).isTrue();
    }
  }

  @Test
  void bodyBehindUnreadAnswersIsUsedOrSkippedOnceTheyAreRead() throws IOException {
    String reads = keptAlive(cache("medium", noise(60 * KB))).repeat(10);
    String put = "PUT %s HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 3\r\n\r\nnew";
    String entry = Client.entry("product", "a");
    Socket socket = ask(reads + put.formatted(entry) + reads + put.formatted("/unknown") + reads);

    List<Integer> statuses = new ArrayList<>();
    for (int answer = 0; answer < 32; answer++) {
      statuses.add(Client.read(socket).status());
    }

    assertThat(statuses).filteredOn(status -> status != 200).containsExactly(204, 404);
    assertThat(node.origin).containsEntry("a", "new");
  }

  @Test
  void clientThatPipelinesAndReadsNothingIsNoLongerReadFrom() throws IOException {
    ByteBuffer requests =
        ByteBuffer.wrap(keptAlive(cache("medium", noise(60 * KB))).repeat(50_000).getBytes(UTF_8));
    try (SocketChannel channel = SocketChannel.open();
        Selector writable = Selector.open()) {
      connect(channel.socket(), node.client.port());
      channel.configureBlocking(false).register(writable, SelectionKey.OP_WRITE);
      while (requests.hasRemaining() && writable.select(key -> {}, 500) > 0) {
        channel.write(requests);
      }

      assertThat(requests.position()).isLessThan(MB);
      assertThat(Status.count(node.corral, "get_local")).isLessThan(10);
    }
  }

  @ParameterizedTest
  @CsvSource({"small, 200", "absent, 404"})
  void unreadSmallAnswersHoldRoomUntilTheirClientReads(String key, int status) throws IOException {
    cache("small", noise(KB));
    Socket socket = ask(keptAlive(Client.entry("product", key)).repeat(UNREAD));

    awaitBacklog();
    for (int answer = 0; answer < UNREAD; answer++) {
      assertThat(Client.read(socket).status()).isEqualTo(status);
    }
    node.awaitNoWork();
  }

  @Test
  void clientThatLeavesSmallAnswersUnreadGivesWayToOneThatIsRefused() throws IOException {
    Socket socket = ask(keptAlive("/unknown").repeat(UNREAD));
    awaitBacklog();
    Runnable release = node.crowd();

    Await.until(
        () -> {
          node.client.get(PATH);
          assertThat(node.held("responses")).isZero();
        });

    assertDropped(socket);
    release.run();
  }

  @Test
  void suchClientsAreDroppedOnceThereIsNoRoomForTheirAnswers() throws IOException {
    AtomicInteger closed = new AtomicInteger();
    int port =
        node.listen(
            new HttpServerOptions(),
            connection -> connection.closeHandler(ended -> closed.incrementAndGet()),
            node.router);

    for (int client = 0; client < 60; client++) {
      ask(port, keptAlive("/unknown").repeat(UNREAD));
    }

    Await.until(() -> assertThat(node.refused("responses")).isPositive());
    // Those that found room give way to this reader. Nothing watches the others.
    Runnable release = node.crowd();
    Await.until(
        () -> {
          node.client.get(PATH);
          assertThat(closed).hasValue(60);
        });
    release.run();
  }

  @Test
  void applicationsOwnRouteChargesForUnreadSmallAnswersToo() throws IOException {
    cache("small", noise(KB));
    CorralCache<String> products = node.corral.cache("product", String.class, SmallNode.options());
    int port =
        node.listen(
            new HttpServerOptions(),
            connection -> {},
            request -> products.respond(request, "small"));

    ask(port, keptAlive("/").repeat(UNREAD));

    awaitBacklog();
  }

  @Test
  void behindAnApplicationsOwnLargeAnswerOnlyTheRequestIsChargedFor() throws IOException {
    String own = "x".repeat(8 * MB);
    int port =
        node.listen(
            new HttpServerOptions(),
            connection -> {},
            request -> {
              if (request.path().equals("/own")) {
                request.response().end(own);
              } else {
                node.router.handle(request);
              }
            });

    Socket socket = ask(port, keptAlive("/own") + keptAlive("/unknown"));

    Await.until(() -> assertThat(node.held("responses")).isEqualTo(Stalls.WAITING_REQUEST_BYTES));
    assertThat(own.equals(Client.read(socket).body())).isTrue();
    assertThat(Client.read(socket).status()).isEqualTo(404);
  }

  @Test
  void bodiesThatWaitBehindAnUnreadAnswerLeaveNoDirectMemory() throws IOException {
    assertNoDirectMemoryIsLeft(node.router, () -> {});
  }

  /** So do the routes on a worker, or behind a slow handler of the application's. */
  @Test
  void bodiesThatWereReadBeforeACacheGotTheRequestLeaveNoneEither() throws IOException {
    CorralCache<String> products = node.corral.cache("product", String.class, SmallNode.options());
    Promise<Runnable> respond = Promise.promise();

    assertNoDirectMemoryIsLeft(
        request -> {
          Context own = vertx.getOrCreateContext();
          respond.tryComplete(() -> own.runOnContext(now -> products.respond(request, "large")));
        },
        () -> result(respond.future()).run());
  }

  private void assertNoDirectMemoryIsLeft(Handler<HttpServerRequest> handler, Runnable afterBacklog)
      throws IOException {
    ReadBuffers buffers = new ReadBuffers();
    String put = "PUT " + PATH + " HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 1\r\n\r\nx";
    // A server that detects HTTP/2 would read before it tells of the connection.
    HttpServerOptions options = new HttpServerOptions().setHttp2ClearTextEnabled(false);
    try (Socket socket = new Socket()) {
      connect(socket, node.listen(options, buffers::watch, handler));
      socket.getOutputStream().write((keptAlive(PATH) + put.repeat(20)).getBytes(UTF_8));
      buffers.awaitBacklog();
      afterBacklog.run();
      awaitReaders(1);
    }

    node.awaitNoWork();
    Await.until(() -> assertThat(buffers.unreleased()).isZero());
  }

  /** Returns its path. */
  private String cache(String key, String value) {
    node.origin.put(key, value);
    String path = Client.entry("product", key);
    assertThat(node.client.get(path).status()).isEqualTo(200);
    node.awaitNoWork();
    return path;
  }

  private void awaitBacklog() {
    Await.until(() -> assertThat(node.held("responses")).isGreaterThan(64L * KB));
  }

  private static void assertDropped(Socket socket) {
    assertThatIOException()
        .isThrownBy(
            () -> {
              for (int answer = 0; answer < UNREAD; answer++) {
                Client.read(socket);
              }
            })
        .isNotInstanceOf(SocketTimeoutException.class);
  }

  private void awaitReaders(int count) {
    Await.until(() -> assertThat(node.held("responses")).isEqualTo(LARGE.length() + count * SLICE));
  }

  private Socket ask(String requests) throws IOException {
    return ask(node.client.port(), requests);
  }

  private Socket ask(int port, String requests) throws IOException {
    Socket socket = new Socket();
    sockets.add(socket);
    connect(socket, port);
    socket.getOutputStream().write(requests.getBytes(UTF_8));
    return socket;
  }

  private void connect(Socket socket, int port) throws IOException {
    socket.setReceiveBufferSize(SOCKET_BYTES);
    socket.setSendBufferSize(SOCKET_BYTES);
    socket.setSoTimeout(60_000);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  }

  private void connect(HttpVersion version, boolean tls, boolean compressed) {
    HttpServerOptions server = new HttpServerOptions().setCompressionSupported(compressed);
    HttpClientOptions client =
        new HttpClientOptions()
            .setProtocolVersion(version)
            .setHttp2ClearTextUpgrade(false)
            .setDecompressionSupported(compressed)
            .setReceiveBufferSize(SOCKET_BYTES);
    if (tls) {
      String cert = certificates.certFile().toString();
      String key = certificates.keyFile().toString();
      server.setSsl(true).setUseAlpn(true);
      server.setKeyCertOptions(new PemKeyCertOptions().setCertPath(cert).setKeyPath(key));
      client.setSsl(true).setUseAlpn(true).setTrustOptions(new PemTrustOptions().addCertPath(cert));
    }
    http =
        vertx.createHttpClient(
            client.setDefaultHost("127.0.0.1").setDefaultPort(node.listen(server)));
  }

  private HttpClientResponse paused() {
    return result(
        http.request(HttpMethod.GET, PATH)
            .compose((HttpClientRequest request) -> request.send().map(HttpClientResponse::pause)));
  }

  private static String keptAlive(String path) {
    return "GET " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n";
  }

  /** Text that compression hardly shrinks. */
  private static String noise(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes).substring(0, length);
  }
}
