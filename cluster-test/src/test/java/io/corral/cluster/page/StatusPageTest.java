package io.corral.cluster.page;

import static io.corral.cluster.browser.Browser.ENTER;
import static io.corral.cluster.browser.Browser.ESCAPE;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.browser.Browser;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.nodes.NodeScript;
import io.corral.cluster.page.Stage.Node;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** The page in Chromium, on two nodes: one open, and one with tokens and another ttl. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StatusPageTest {
  private static final String RIGHT_TO_LEFT = Character.toString(0x202e);
  private static final String MARKUP = "<img/src=x/onerror=alert(1)>";

  // The longer lease outlasts a browser that takes every core.
  private static final String NODE_FILE =
      """
      namespace: shop
      redis: %s
      lease: 5s
      cluster: {name: %s, port: %d, members: ["127.0.0.1:%d"]}
      caches:
        counted: {ttl: %s, loader: {url: "%s"}}
        odd: {ttl: 1d, loader: {url: "%<s"}}
        price: {ttl: 1d, staleIfError: 1h, loader: {url: "%<s"}}
        viewed: {ttl: 1d, loader: {url: "%<s"}, writer: {url: "%<s", mode: behind}}
        watched: {ttl: 1d, audit: {perSecond: 50, grace: 20ms}, loader: {url: "%<s?edition"}}
      """;

  @AutoClose private final Stage stage = new Stage();
  private final Browser browser = stage.browser;
  private RedisServer server;
  private Node open;
  private Node locked;
  private volatile String edition = "first";

  @BeforeAll
  void start() throws IOException {
    server = new RedisServer(stage.processes, "--appendonly", "yes");
    String redis = server.url();
    String origin = "http://127.0.0.1:" + stage.serve(this::origin).actualPort() + "/{key}";
    Object name = stage.processes.directory().getFileName();
    int first = Ports.free();
    open = stage.startNode("", NODE_FILE.formatted(redis, name, first, first, "1d", origin));
    open.awaitReady();
    locked =
        stage.startNode(
            "token: write-secret, readToken: read-secret",
            NODE_FILE.formatted(redis, name, Ports.free(), first, "2d", origin));
    locked.awaitReady();
    Wait.until(
        "the first node hears the second", () -> status().getJsonArray("differences").size() == 1);
  }

  @AfterEach
  void nothingWasThrownAndNoPolicyWasBroken() {
    assertThat(browser.errors()).allMatch(error -> error.contains("Failed to load resource"));
  }

  @Test
  void showsNodesTiersMissesAndHotKeys() {
    open.read("counted", "before");
    browser.open(open.http().url("/"));
    browser.awaitText("#nodes", "this one held", " " + locked.process().handle().pid() + " ");
    assertThat(browser.text("#findings")).contains("Option caches.counted.ttl differs");
    assertThat(browser.text("#differences")).contains("caches.counted.ttl", "1d", "2d");

    for (int read = 0; read < 7; read++) {
      open.read("counted", "popular");
    }
    open.read("counted", "a much larger value");

    // The read from before the page was opened counts only since the start.
    browser.awaitText(
        "#tiers", "75.0% of 8 reads", "Local tier 75.0% 66.7%", "A load on the node 25.0% 33.3%");
    assertThat(count("#chart .origin .line")).isPositive();
    assertThat(count("#chart .latency .line")).isPositive();
    assertThat(browser.awaitText("#hot tbody", "popular 7 1 1 0 85.7%", "larger"))
        .startsWith("popular");
    browser.click("#ranking [value=bySize]");
    assertThat(browser.text("#hot tbody")).startsWith("a much larger value 1 1 1 0 0.0%");

    browser.press("#hot [value=popular]", ENTER);
    browser.awaitText("#inspection", "popular at", "A fresh copy");
  }

  @Test
  void saysWhyAValueIsOld() {
    browser.open(open.http().url("/#cache=price&key=lamp"));
    browser.awaitText("#inspection", "No copy is cached.");

    readUntilRedisHas("lamp");
    inspect(
        "lamp",
        "from 1 node and Redis",
        "No invalidation of it is on record",
        "nobody invalidated");

    invalidate(JsonObject.of("keys", JsonObject.of("price", List.of("lamp"))));
    // An invalid copy may or may not have been swept yet.
    inspect("lamp", "The last invalidation, of the key, was", "The next read loads it.");

    open.read("price", "lamp");
    inspect("lamp", "before this copy was loaded", "the loader read an old row");

    invalidate(JsonObject.of("tags", List.of("brand:7"), "soft", true));
    inspect("lamp", "A stale copy", "because it was softly invalidated");
  }

  @Test
  void showsQueuedWritesAndDeadLetters() {
    write("rejected");
    Wait.until(
        "it is a dead letter",
        () -> cache("viewed").getJsonObject("backlog").getLong("deadLetters") == 1);
    write("stuck");

    browser.open(open.http().url("/#cache=viewed&key=stuck"));
    browser.awaitText("#backlogs", "viewed 1 ", "503");
    assertThat(browser.text("#findings")).contains("viewed has 1 dead letter.");
    browser.awaitText("#inspection", "Write-behind has a queued write");
  }

  @Test
  void keysTagsAndValuesStayVisibleText() {
    String hostile = MARKUP + "\n\0" + RIGHT_TO_LEFT + "\"]'";
    String shown = MARKUP + "\\n\\u0000\\u202e\"]'";
    open.read("odd", hostile);
    browser.open(open.http().url("/#cache=odd"));
    browser.awaitText("#hot", shown);
    open.read("watched", hostile);
    browser.awaitText("#audits", "100% of 1 check");
    edition = "second";
    open.read("watched", hostile);
    browser.awaitText("#audits", "50% of 2 checks", shown, "<b>\\u202ebold</b>");

    browser.click("#hot button");
    browser.awaitText("#inspection h3", shown + " at");
    assertThat(browser.text("#inspection .tag")).contains("<b>\\u202ebold</b>");
    assertThat(browser.text("#inspection table")).contains("fresh", "%3Cimg", MARKUP);
    assertThat(browser.text("body")).doesNotContain(RIGHT_TO_LEFT, "\0");
    assertThat(count("main img, code b")).isZero();

    // The field, and the address, both still name that very key.
    browser.press("#key", ENTER);
    browser.awaitText("#inspection", shown + " at", "A fresh copy");
    browser.reload();
    browser.awaitText("#inspection", shown + " at", "A fresh copy");

    for (String key : List.of("a/b", "../../../status", "50%+é ?#&", "%2E%2E", "\"half")) {
      open.read("odd", key);
      inspect(key, key + " at", "A fresh copy", "/" + Endpoint.segment(key) + " ");
    }
    inspect("..", "not inspected: a browser cannot put the key \"..\" in a URL");
    inspect("\"\\ud800\"", "not inspected", "well-formed");
    browser.run("location.hash = 'cache=odd&key=' + 'k'.repeat(1025)");
    browser.awaitText("#inspection", "not inspected", "1024");
  }

  @Test
  void switchActsOnlyOnceConfirmed() {
    readUntilRedisHas("kettle");
    browser.open(open.http().url("/#cache=price"));
    browser.awaitText("#connection", "Live");
    browser.click("#switch-open");
    assertThat(browser.text("#switch-confirm")).isEqualTo("Set price to bypass");
    browser.press(":focus", ENTER);
    assertThat(browser.text("#switch")).isEmpty();
    browser.click("#switch-open");
    browser.press("#switch-confirm", ESCAPE);
    assertThat(browser.text("#switch")).isEmpty();
    assertThat(cache("price").getString("mode")).isEqualTo("normal");

    browser.click("#switch-open");
    browser.click("#switch-confirm");
    browser.awaitText("#findings", "Cache price is in mode bypass.");
    assertThat(cache("price").getString("mode")).isEqualTo("bypass");
    assertThat(cache("odd").getString("mode")).isEqualTo("normal");
    inspect("kettle", "No cached copy is served.", "the cache is in mode bypass");

    browser.click("#switch-open");
    browser.click("#switch-cache [value='*']");
    assertThat(browser.text("#switch-confirm")).isEqualTo("Set all caches to normal");
    browser.click("#switch-confirm");
    browser.awaitText("#caches", "price normal ");
    assertThat(status().getJsonObject("modes").fieldNames()).containsExactly("*");
  }

  @Test
  void asksForTheTokenAndKeepsItForTheTabOnly() {
    browser.open(locked.http().url("/#cache=price"));
    browser.awaitText("#login", "needs a token");
    browser.type("#token", "guess" + ENTER);
    browser.awaitText("#login", "did not accept");
    assertThat(browser.text("body")).doesNotContain("price");

    browser.type("#token", "read-secret" + ENTER);
    browser.awaitText("#caches", "price");
    browser.reload();
    browser.awaitText("#caches", "price");
    String elsewhere =
        "return JSON.stringify([localStorage, document.cookie, location.href, document.body.outerHTML])";
    assertThat(browser.run(elsewhere).getString("value")).doesNotContain("secret");
    browser.click("#switch-open");
    browser.click("#switch-confirm");
    browser.awaitText("#switch-error", "Nothing was changed: this token may only read.");
    assertThat(cache("price").getString("mode")).isEqualTo("normal");

    browser.click("#switch-cancel");
    browser.click("#forget");
    browser.awaitText("#login", "needs a token");
    browser.type("#token", "write-secret" + ENTER);
    browser.awaitText("#caches", "price");
    browser.click("#switch-open");
    browser.click("#switch [value=normal]");
    browser.click("#switch-confirm");
    Wait.until("the dialog closes", () -> browser.text("#switch").isEmpty());
    browser.click("#forget");
  }

  @Test
  void ratesLeaveOutNodesThatRestartComeOrGo() {
    browser.open(open.http().url("/"));
    String script =
        """
        const { History } = await import("/page/history.js");
        const node = (node, misses) =>
            ({ node, caches: { c: { loadTimeMs: 30 * misses, counts: { get_origin: misses, load_found: misses } } } });
        const history = new History();
        const poll = (second, ...nodes) => history.add({ nodes }, 1000 * second);
        poll(0, node("a", 100), node("b", 500));
        poll(2, node("a", 104), node("b", 502));
        poll(4, node("a", 108), { node: "b", error: "silent" });
        poll(6, node("a", 112), node("b", 900));
        poll(8, node("a", 116), node("b", 3));
        poll(10, node("a", 120), node("new", 7000));
        poll(60, node("a", 999), node("new", 7000));
        poll(62, node("a", 999), node("new", 7000));
        return [
          ...history.series("c").map(step => `${step.time / 1000}: ${step.missRate}/s ${step.latency}ms${step.partial ? " partial" : ""}`),
        ];
        """;

    assertThat(browser.run(script).getJsonArray("value"))
        .containsExactly(
            "2: 3/s 30ms",
            "4: 2/s 30ms partial",
            "6: 2/s 30ms partial",
            "8: 2/s 30ms partial",
            "10: 2/s 30ms partial",
            "62: 0/s NaNms");
  }

  @Test
  void failuresThatANodeOfAnEarlierVersionOnlyCountsAreAProblemWhileTheyLast() {
    browser.open(open.http().url("/"));
    String script =
        """
        const { History } = await import("/page/history.js");
        const { findingsOf, worstOf } = await import("/page/findings.js");
        const history = new History();
        return [[0, 7], [2, 7], [4, 8], [6, 8], [10, 8]].map(([second, failed]) => {
          const status = { nodes: [{ node: "a", caches: { c: { loadTimeMs: 0, counts: { load_failed: failed } } } }] };
          history.add(status, 1000 * second);
          return worstOf(findingsOf(status, history))[0];
        });
        """;

    assertThat(browser.run(script).getJsonArray("value"))
        .containsExactly("warn", "warn", "bad", "bad", "warn");
  }

  @Test
  void showsEachNodesMemoryByPartAndCopesWithOtherVersions() {
    open.read("price", "pot");
    browser.open(open.http().url("/"));
    browser.awaitText("#memory", "Local copies", "KB of ");
    assertThat(count("#memory .bar")).isEqualTo(2);

    String script =
        """
        const { budgets } = await import("/page/memory.js");
        const byUse = { tiers: 2048, values: 1024, peers: 1024, novelties: 5 };
        const memory = { limit: 8192, used: 4101, byUse, refusals: { values: 7 }, refusing: ["values"] };
        const [table, note] = budgets({ nodes: [{ node: "a", memory }, { node: "b" }, { node: "c", error: "silent" }] });
        return [...[...table.tBodies[0].rows].map(row => [...row.cells].map(cell => cell.textContent).join("|")), note.textContent];
        """;
    assertThat(browser.run(script).getJsonArray("value"))
        .containsExactly(
            "a|4 KB of 8 KB||2 KB|0 B|2 KB, refusing|0 B|0 B|0 B|5 B|7",
            "b" + "|–".repeat(10),
            "A node of an earlier version has no budget.");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void saysWhatIsMissingAsRedisAPeerAndItsOwnNodeAreLost() {
    // Without Redis the roster cannot change, so the frozen node stays on it.
    server.kill();
    locked.process().signal("STOP");
    browser.open(open.http().url("/#cache=price&key=unread"));
    browser.awaitText("#nodes", "silent");
    assertThat(browser.text("#findings"))
        .contains("did not answer", "process " + locked.process().handle().pid());
    browser.awaitText("#hot", "Left out");
    browser.awaitText(
        "#inspection", "No copy is cached, as far as is known.", "Redis's copy could not be read.");
    browser.awaitText("#findings", "has no lease");

    open.process().kill();
    browser.awaitText("#outage", "the node cannot be reached", "What follows is from");
    assertThat(browser.text("#connection")).isEqualTo("No data");
  }

  /** A value tells the path that it was loaded from. No write is taken. */
  private void origin(HttpServerRequest request) {
    if (request.method().equals(HttpMethod.PUT)) {
      request.response().setStatusCode(request.path().equals("/rejected") ? 400 : 503).end();
      return;
    }
    request
        .response()
        .putHeader("Content-Type", "text/html")
        .putHeader("Surrogate-Key", Stage.header("brand:7 <b>" + RIGHT_TO_LEFT + "bold</b>"))
        .end(request.path() + " " + MARKUP + (request.query() == null ? "" : edition));
  }

  private void inspect(String typed, String... expected) {
    browser.type("#key", typed + ENTER);
    browser.awaitText("#inspection", expected);
  }

  private void readUntilRedisHas(String key) {
    open.read("price", key);
    Wait.until(
        "Redis has the copy",
        () -> {
          Buffer copies = Wait.result(open.http().get("/v1/caches/price/copies/" + key)).body();
          return copies.toJsonObject().getJsonArray("redis").getJsonObject(0).getValue("copy")
              != null;
        });
  }

  private void invalidate(JsonObject what) {
    Wait.result(open.http().send(HttpMethod.POST, "/v1/invalidations", what.toBuffer()));
  }

  private void write(String key) {
    Wait.result(open.http().send(HttpMethod.PUT, Stage.pathOf("viewed", key), Buffer.buffer("[]")));
  }

  private int count(String selector) {
    return browser
        .run("return document.querySelectorAll(arguments[0]).length", selector)
        .getInteger("value");
  }

  private JsonObject status() {
    return NodeScript.status(open.http()).json();
  }

  private JsonObject cache(String name) {
    return status().getJsonObject("caches").getJsonObject(name);
  }
}
