package io.corral.cluster.page;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.browser.Browser;
import io.corral.cluster.net.ProxyNetwork;
import io.corral.cluster.nodes.NodeScript;
import io.corral.cluster.page.Stage.Node;
import io.corral.testing.Wait;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What other pages in the same browser can do to a node on loopback that has no token. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OtherPagesTest {
  /** Uses the node at the first argument in every way that it can, and returns what it has read. */
  private static final String CALLS =
      """
      const [node] = arguments;
      const entry = key => `${node}/v1/caches/page/entries/${key}`;
      const read = [];
      const call = (url, request) =>
          fetch(url, request).then(reply => reply.ok && reply.text()).then(body => body && read.push(body), () => {});
      for (const mode of ["cors", "no-cors"]) {
        await call(entry("kept"), { mode });
        await call(entry("unread"), { mode });
        await call(`${node}/v1/status`, { mode });
        await call(`${node}/v1/invalidations`, { mode, method: "POST", body: '{"caches": ["page"]}' });
      }
      await call(entry("kept"), { method: "DELETE" });
      await call(`${node}/v1/mode`, { method: "PUT", body: '{"mode": "no-election"}' });
      return read;
      """;

  private static final String EMBEDS =
      """
      const [node] = arguments;
      const embed = (tag, path) => new Promise(ended =>
          document.body.append(Object.assign(document.createElement(tag), { src: node + path, onload: ended, onerror: ended })));
      await embed("script", "/v1/caches/page/entries/script.js");
      await embed("img", "/v1/caches/page/entries/image.svg");
      await embed("iframe", "/v1/caches/page/entries/page.html");
      await embed("iframe", "/");
      return window.ran === true;
      """;

  @AutoClose private final Stage stage = new Stage();
  private final Browser browser = stage.browser;
  private final List<String> loads = new CopyOnWriteArrayList<>();
  private int originPort;
  private Node node;

  @BeforeAll
  void start() throws IOException {
    originPort =
        stage
            .serve(
                request -> {
                  loads.add(request.path());
                  site(request);
                })
            .actualPort();
    String caches = "caches: {page: {ttl: 1d, loader: {url: 'http://127.0.0.1:%d/{key}'}}}";
    node = stage.startNode("", caches.formatted(originPort));
    node.awaitReady();
  }

  @BeforeEach
  void holdOneValue() {
    Wait.result(
        node.http().send(HttpMethod.PUT, "/v1/mode", JsonObject.of("mode", "normal").toBuffer()));
    JsonObject all = JsonObject.of("caches", List.of("page"));
    Wait.result(node.http().send(HttpMethod.POST, "/v1/invalidations", all.toBuffer()));
    node.read("page", "kept");
    loads.clear();
  }

  /** So the calls are right, and only their origin makes them fail in the other tests. */
  @Test
  void ownPageReadsAndChanges() {
    browser.open(node.http().url("/"));

    assertThat(calls(node.http().url(""))).contains("the value of /kept");
    assertThat(mode()).isEqualTo("no-election");
    assertThat(loads).contains("/kept", "/unread");
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "localhost"})
  void pageOfAnotherOriginNeitherReadsNorChanges(String host) {
    browser.open("http://" + host + ":" + stage.serve(OtherPagesTest::site).actualPort() + "/");

    assertThat(calls(node.http().url(""))).isEmpty();
    assertThat(browser.run(EMBEDS, node.http().url("")).getBoolean("value")).isFalse();
    assertNothingChanged();
  }

  @Test
  void pageWhoseNameNowPointsAtTheNodeNeitherReadsNorChanges() {
    HttpServer site = stage.serve(OtherPagesTest::site);
    int port = site.actualPort();
    String origin = "http://rebound.test:" + port;
    browser.open(origin + "/");
    Wait.result(site.close());
    try (ProxyNetwork network = new ProxyNetwork()) {
      // To the browser, the node now is the page's own origin.
      network.expose(node.process(), port, node.port());

      assertThat(calls(origin)).isEmpty();
      assertThat(browser.run("return (await fetch('/v1/status')).text()").getString("value"))
          .contains("FORBIDDEN", "rebound.test");
    }
    assertNothingChanged();
  }

  @ParameterizedTest
  @ValueSource(strings = {"page.html", "image.svg"})
  void cachedPageDoesNotRunAsTheNodesOwn(String key) {
    String outcome =
        "return [window.ran === true, origin, document.getElementById('mark') !== null]";
    String origin = "http://127.0.0.1:" + originPort;
    browser.open(origin + "/" + key);
    assertThat(browser.run(outcome).getJsonArray("value")).containsExactly(true, origin, true);

    browser.open(node.http().url(Stage.pathOf("page", key)));
    assertThat(browser.run(outcome).getJsonArray("value")).containsExactly(false, "null", true);
  }

  @Test
  void statusPageCannotBeMadeToRunACachedScript() {
    browser.open(node.http().url("/"));
    String script =
        """
        const script = document.createElement("script");
        return [() => (script.src = arguments[0]), () => (document.body.innerHTML = "<p>")].map(attempt => {
          try {
            return attempt();
          } catch (refusal) {
            return refusal.name;
          }
        });
        """;

    assertThat(browser.run(script, Stage.pathOf("page", "script.js")).getJsonArray("value"))
        .containsExactly("TypeError", "TypeError");
  }

  private static void site(HttpServerRequest request) {
    String script = "<script id='mark'>window.ran = true</script>";
    List<String> answer =
        switch (request.path()) {
          case "/" -> List.of("text/html", "<p>Another site");
          case "/page.html" -> List.of("text/html", script);
          case "/script.js" -> List.of("text/javascript", "window.ran = true");
          case "/image.svg" ->
              List.of(
                  "image/svg+xml", "<svg xmlns='http://www.w3.org/2000/svg'>" + script + "</svg>");
          default -> List.of("text/plain", "the value of " + request.path());
        };
    request.response().putHeader("Content-Type", answer.get(0)).end(answer.get(1));
  }

  private JsonArray calls(String target) {
    return browser.run(CALLS, target).getJsonArray("value");
  }

  private void assertNothingChanged() {
    assertThat(mode()).isEqualTo("normal");
    node.read("page", "kept");
    // A late request for the icon of a page that an earlier test took from the origin is no load.
    assertThat(loads).isSubsetOf("/favicon.ico");
  }

  private String mode() {
    return NodeScript.status(node.http())
        .json()
        .getJsonObject("caches")
        .getJsonObject("page")
        .getString("mode");
  }
}
