package io.corral.web;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.AllowForwardHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.BodyHandler;
import io.vertx.junit5.VertxExtension;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The routes in an application's server. What each route does is tested on the node. */
@ExtendWith(VertxExtension.class)
class CorralAdminTest {
  private static final String AT = "/ops/corral";
  private static final String ENTRY = AT + Client.entry("product", "a");
  private static final String KEYS = "{\"keys\": [\"a\"]}";

  private final Map<String, String> origin =
      new ConcurrentHashMap<>(Map.of("a", "old", "..", "dots"));
  private Corral corral;
  private Router application;
  private Client client;

  @BeforeEach
  void start(Vertx vertx) {
    corral = result(Corral.create(vertx, new CorralOptions()));
    SmallNode.declareProduct(corral, origin);
    application = Router.router(vertx);
    var server = vertx.createHttpServer().requestHandler(application);
    client = new Client(result(server.listen(0, "127.0.0.1")).actualPort());
  }

  @Test
  void apiWorksUnderAPathAndLeavesTheApplicationsRoutesAlone() {
    mount(new AdminOptions());
    application.get("/v1/status").handler(context -> context.end("the shop's"));

    assertThat(client.get(ENTRY).body()).isEqualTo("old");
    origin.put("a", "new");
    assertThat(client.get(ENTRY).body()).isEqualTo("old");
    assertThat(client.send("DELETE", ENTRY).status()).isEqualTo(204);
    assertThat(client.get(ENTRY).body()).isEqualTo("new");
    assertThat(client.get(AT + Client.entry("product", "%2E%2E")).body()).isEqualTo("dots");
    assertThat(new JsonObject(client.get(AT + "/v1/status").body()).getMap())
        .containsKey("findings")
        .containsEntry("outbox", null);
    assertThat(client.get(AT + "/v1/caches/product/top").status()).isEqualTo(200);
    assertThat(client.get(AT + "/v1/caches/product/copies/a").status()).isEqualTo(200);
    client.send("DELETE", AT + "/v1/missing/abcdef").problem(404, "ABSENT");
    assertThat(client.get(AT + "/metrics").problem(404, "UNKNOWN_ROUTE"))
        .endsWith("and /v1/missing/{node}");
    assertThat(client.get("/v1/status").body()).isEqualTo("the shop's");
  }

  @Test
  void pageFindsItsFilesUnderAPath() {
    mount(new AdminOptions().setToken("hunter2"));

    URI page = URI.create(AT).resolve(client.get(AT).header("Location"));

    assertThat(page).hasPath(AT + "/");
    String html = client.get(page.getPath()).body();
    assertThat(Pattern.compile("(?:href|src)=\"([^\"]+)").matcher(html).results())
        .isNotEmpty()
        .allSatisfy(
            link -> {
              Reply reply = bearing("hunter2").get(page.resolve(link.group(1)).getPath());
              assertThat(reply.status()).as(link.group(1)).isEqualTo(200);
            });
  }

  @Test
  void tokensAllowWhatTheyDoOnANode() {
    mount(new AdminOptions(new AdminOptions(JsonObject.of("token", "write", "readToken", "read"))));

    assertThat(client.get(ENTRY).problem(401, "UNAUTHORIZED")).contains("send token as");
    assertThat(bearing("read").post(AT + "/v1/caches/product/get-all", KEYS).body())
        .isEqualTo("{\"values\":{\"a\":\"old\"}}");
    bearing("read").send("DELETE", ENTRY).problem(403, "FORBIDDEN");
    assertThat(bearing("write").send("DELETE", ENTRY).status()).isEqualTo(204);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mount(new AdminOptions().setReadToken("read")))
        .withMessageStartingWith("token is missing");
  }

  @Test
  void withoutATokenOtherSitesAndUnlistedNamesAreRefused() {
    mount(new AdminOptions().setHosts(List.of("cache.test")));

    assertThat(client.with("Host: cache.test").get(ENTRY).status()).isEqualTo(200);
    client.with("Host: other.test").get(ENTRY).problem(403, "FORBIDDEN");
    Client linked = client.with("Sec-Fetch-Site: cross-site").with("Sec-Fetch-Dest: document");
    linked.get(ENTRY).problem(403, "FORBIDDEN");
    assertThat(linked.get(AT + "/").status()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({"localhost, 200", "other.test, 403"})
  void sameHoldsOverHttp2(String host, int status, Vertx vertx) {
    mount(new AdminOptions());
    var http2 =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false));
    RequestOptions request =
        new RequestOptions()
            .setServer(SocketAddress.inetSocketAddress(client.port(), "127.0.0.1"))
            .setHost(host)
            .setPort(client.port())
            .setURI(ENTRY)
            .putHeader("Origin", "http://" + host + ":" + client.port());

    var response = result(http2.request(request).compose(HttpClientRequest::send));

    assertThat(response.version()).isEqualTo(HttpVersion.HTTP_2);
    assertThat(response.statusCode()).isEqualTo(status);
    result(http2.close());
  }

  @Test
  void bodyThatTheApplicationHasReadIsStillTheValue() {
    application.route().handler(BodyHandler.create(/* handleFileUploads= */ false));
    mount(new AdminOptions());

    assertThat(put("new").status()).isEqualTo(204);

    assertThat(origin).containsEntry("a", "new");
  }

  @ParameterizedTest
  @CsvSource({"/*, ''", "/ops*, /ops", "/:tenant/corral/*, /acme/corral"})
  void routesWorkHoweverTheirPathIsWritten(String route, String path) {
    application.route(route).subRouter(CorralAdmin.router(corral, new AdminOptions()));

    assertThat(client.get(path + Client.entry("product", "a")).body()).isEqualTo("old");
    assertThat(client.get(path + "/").body()).contains("<html");
    assertThat(client.get(path + "/page/main.js").status()).isEqualTo(200);
    // Vert.x routes a path with a parameter only if it has the slash.
    if (route.startsWith("/ops")) {
      assertThat(URI.create(path).resolve(client.get(path).header("Location"))).hasPath(path + "/");
    }
  }

  @Test
  void withoutATokenAProxysRequestIsRefusedEvenIfTheApplicationTrustsItsHeaders() {
    application.allowForward(AllowForwardHeaders.ALL);
    mount(new AdminOptions());

    assertThat(client.get(ENTRY).status()).isEqualTo(200);
    Client stranger = client.with("Host: other.test");
    stranger.with("X-Forwarded-Host: localhost").get(ENTRY).problem(403, "FORBIDDEN");
    stranger.with("Forwarded: host=localhost").get(ENTRY).problem(403, "FORBIDDEN");
    client.with("X-Forwarded-For: 192.0.2.1").get(ENTRY).problem(403, "FORBIDDEN");
  }

  @Test
  void keysThatCurlSendsAsAFormAreReadBehindABodyHandler() {
    application.route().handler(BodyHandler.create(/* handleFileUploads= */ false));
    mount(new AdminOptions());
    Client curl = client.with("Content-Type: application/x-www-form-urlencoded");

    assertThat(curl.post(AT + "/v1/caches/product/get-all", KEYS).body())
        .isEqualTo("{\"values\":{\"a\":\"old\"}}");
  }

  @Test
  void droppedBodyOfNoStatedLengthIsNotWrittenEither(Vertx vertx) {
    application
        .route()
        .handler(context -> context.request().end().onSuccess(end -> context.next()));
    mount(new AdminOptions());
    var http2 =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false));

    var response =
        result(
            http2
                .request(HttpMethod.PUT, client.port(), "127.0.0.1", ENTRY)
                .compose(
                    request ->
                        request
                            .setChunked(true)
                            .write("new")
                            .compose(sent -> request.end())
                            .compose(ended -> request.response())));

    assertThat(response.statusCode()).isEqualTo(500);
    assertThat(origin).containsEntry("a", "old");
    result(http2.close());
  }

  @Test
  void bodyThatTheApplicationHasDroppedIsNotWrittenAsAnEmptyValue() {
    application
        .route()
        .handler(context -> context.request().end().onSuccess(end -> context.next()));
    mount(new AdminOptions());

    put("new").problem(500, "INTERNAL");

    assertThat(origin).containsEntry("a", "old");
  }

  @Test
  void applicationAnswersItsOwnFailuresAndNotCorrals() {
    application.delete().handler(context -> context.fail(401));
    application.get().failureHandler(context -> context.end("the shop's error page"));
    mount(new AdminOptions());

    assertThat(client.send("DELETE", ENTRY).status()).isEqualTo(401);
    client.get(AT + Client.entry("nothing", "a")).problem(404, "UNKNOWN_CACHE");
  }

  private void mount(AdminOptions options) {
    application.route(AT + "/*").subRouter(CorralAdmin.router(corral, options));
  }

  private Reply put(String value) {
    return client.with("Content-Type: text/plain").send("PUT", ENTRY, value);
  }

  private Client bearing(String token) {
    return client.with("Authorization: Bearer " + token);
  }
}
