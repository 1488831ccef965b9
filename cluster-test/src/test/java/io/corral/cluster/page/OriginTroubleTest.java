package io.corral.cluster.page;

import static io.corral.cluster.browser.Browser.ENTER;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.browser.Browser;
import io.corral.cluster.page.Stage.Node;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The page of one node whose origin hangs, fails and recovers. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OriginTroubleTest {
  // No load times out while a test waits, so only the loads under way can show a hang.
  private static final String NODE_FILE =
      """
      caches:
        price:
          ttl: 1d
          loadTimeout: 10m
          loader: {url: "%s/price/{key}?key=hunter2", headers: {Authorization: "Bearer hunter2"}}
        brief: {ttl: 100ms, staleIfError: 1h, loader: {url: "%<s/brief/{key}"}}
        news: {ttl: 100ms, staleWhileRevalidate: 1h, loader: {url: "%<s/news/{key}"}}
        narrow: {ttl: 1d, loadTimeout: 10m, maxConcurrentLoads: 1, loader: {url: "%<s/narrow/{key}"}}
        unkept: {ttl: 1d, loader: {url: "%<s/unkept/{key}"}}
        viewed:
          ttl: 1d
          loadTimeout: 10m
          loader: {url: "%<s/viewed/{key}"}
          writer: {url: "%<s/viewed/{key}", mode: behind}
        stock:
          ttl: 1d
          loadTimeout: 10m
          loader: {url: "%<s/stock/{key}"}
          writer: {url: "%<s/stock/{key}"}
      """;

  @AutoClose private final Stage stage = new Stage();
  private final Browser browser = stage.browser;

  /** For each cache, the status that its origin answers with, once it does. */
  private final Map<String, Future<Integer>> answers = new ConcurrentHashMap<>();

  private Node node;

  @BeforeAll
  void start() throws IOException {
    int origin = stage.serve(this::origin).actualPort();
    node = stage.startNode("", NODE_FILE.formatted("http://127.0.0.1:" + origin));
    node.awaitReady();
  }

  @AfterEach
  void nothingWasThrownAndNoPolicyWasBroken() {
    assertThat(browser.errors()).allMatch(error -> error.contains("Failed to load resource"));
  }

  @Test
  void originThatHangsThenFailsIsNamedWithTheCauseUntilItRecovers() {
    browser.open(node.http().url("/"));
    stage.awaitLight("good", "healthy");
    Promise<Integer> answer = Promise.promise();
    List.of("price", "viewed", "stock").forEach(cache -> answers.put(cache, answer.future()));

    Future<?> read = node.http().get(Stage.pathOf("price", "<b>lamp</b>"));
    Future<?> written = put("stock");
    Wait.result(put("viewed"));
    browser.awaitText(
        "#findings",
        "Loads of cache price are hanging: 1 call",
        "of key \"<b>lamp</b>\", for",
        "Writes of cache stock are hanging",
        "Cache viewed cannot deliver its writes: the origin has had a batch for");
    stage.awaitLight("bad", "3 problems");
    assertThat(browser.run("return document.title").getString("value")).contains("3 problems");
    assertThat(read.isComplete()).isFalse();

    answer.complete(503);
    Wait.result(Future.join(read, written).otherwiseEmpty());
    browser.awaitText(
        "#findings", "Loads of cache price are failing", "Writes of cache stock are failing");
    assertThat(List.of("price", "stock", "viewed"))
        .allSatisfy(cache -> assertThat(stage.finding("ache " + cache)).contains("503"));
    assertThat(browser.text("body")).doesNotContain("hanging", "hunter2");
    assertThat(stage.command(node, 7, "status"))
        .containsPattern("loads of cache price .*the origin answered 503")
        .contains("cache viewed cannot deliver its writes");

    answers.clear();
    node.read("price", "<b>lamp</b>");
    Wait.result(put("stock"));
    stage.awaitLight("good", "healthy");
    assertThat(browser.text("#findings")).isEmpty();

    // Nor does the light stay green until a call to a frozen node has timed out.
    browser.run(
        """
        const light = document.getElementById("connection");
        window.changed = new Promise(resolve =>
            new MutationObserver(() => light.matches(".good") || resolve(light.innerText)).observe(light, { attributes: true }));
        """);
    node.process().signal("STOP");
    try {
      assertThat(browser.run("return changed").getString("value"))
          .isEqualTo("Waiting for the node");
    } finally {
      node.process().signal("CONT");
    }
  }

  @Test
  void rejectedWritesQueueingLoadsAndAnOriginThatForbidsStoringAreNamed() {
    browser.open(node.http().url("/"));
    Promise<Integer> answer = Promise.promise();
    answers.put("narrow", answer.future());
    answers.put("stock", Future.succeededFuture(403));
    List<Future<?>> reads =
        List.of(
            node.http().get(Stage.pathOf("narrow", "a")),
            node.http().get(Stage.pathOf("narrow", "b")));

    Wait.until(
        "all three are named",
        () -> {
          Wait.result(put("stock").otherwiseEmpty());
          node.read("unkept", "k");
          String findings = browser.text("#findings");
          return findings.contains("Loads of cache narrow are queueing: 1 call")
              && findings.contains("Writes of cache stock are failing")
              && findings.contains("Cache unkept has values that it cannot store");
        });
    assertThat(stage.finding("ache stock")).contains("403");

    answers.clear();
    answer.complete(200);
    Wait.result(Future.all(reads));
    Wait.result(put("stock"));
    stage.awaitLight("good", "healthy");
  }

  @Test
  void hotKeysCountLoadsAndRefreshesAndSortByThem() {
    node.read("news", "refreshed");
    Wait.until(
        "it has been refreshed twice",
        () -> {
          node.read("news", "refreshed");
          Buffer top = Wait.result(node.http().get("/v1/caches/news/top")).body();
          return top.toJsonObject().getJsonArray("byLoads").getJsonObject(0).getLong("loads") >= 3;
        });
    // Warming loads a key that nobody has read or missed.
    for (int round = 0; round < 6; round++) {
      Wait.result(node.http().send(HttpMethod.DELETE, Stage.pathOf("news", "warmed")));
      Buffer keys = Buffer.buffer("{\"keys\": [\"warmed\"]}");
      Wait.result(node.http().send(HttpMethod.POST, "/v1/caches/news/warm", keys));
    }

    browser.open(node.http().url("/#cache=news"));
    assertThat(browser.awaitText("#hot", "Key Reads Misses Loads Refreshes"))
        .containsPattern("refreshed \\d+ 1 (3 2|4 3) ")
        .doesNotContain("warmed");
    browser.click("#ranking [value=byLoads]");
    assertThat(browser.text("#hot tbody")).startsWith("warmed 0 0 6 0 – – refreshed");
    browser.click("#ranking [value=byRefreshes]");
    assertThat(browser.text("#hot tbody")).startsWith("refreshed").doesNotContain("warmed");
  }

  @Test
  void verdictOnAnExpiredKeyIsWhatTheNextReadDoes() {
    String first = node.read("brief", "k");
    String headline = node.read("news", "k");
    browser.open(node.http().url("/#cache=brief&key=k"));
    awaitVerdict("A read waits for a load, and gets the stale copy only if that fails.");
    assertThat(stage.command(node, 0, "inspect", "brief", "k"))
        .startsWith("A read waits for a load, and gets the stale copy only if that fails.");
    String second = node.read("brief", "k");
    assertThat(second).isNotEqualTo(first);

    awaitVerdict("only if that fails");
    answers.put("brief", Future.succeededFuture(500));
    assertThat(node.read("brief", "k")).isEqualTo(second);

    // While one read tries the origin again, the others do not wait for it.
    Promise<Integer> answer = Promise.promise();
    answers.put("brief", answer.future());
    awaitVerdict("only if that fails");
    Future<?> trying = node.http().get(Stage.pathOf("brief", "k"));
    awaitVerdict("A read gets the stale copy at once, because the last load failed.");
    assertThat(node.read("brief", "k")).isEqualTo(second);
    answer.complete(200);
    Wait.result(trying);

    browser.open(node.http().url("/#cache=news&key=k"));
    awaitVerdict("A read gets the stale copy at once, while a refresh runs in the background.");
    assertThat(node.read("news", "k")).isEqualTo(headline);
  }

  @Test
  void linkToAnUnknownCacheSaysSoAndShowsNoOtherInItsPlace() {
    browser.open(node.http().url("/#cache=%3Cb%3Eprise&key=lamp"));
    browser.awaitText("#unknown-cache", "No node that answered declares the cache <b>prise.");
    assertThat(browser.text("[data-of-cache]")).isEmpty();

    browser.click("#caches [value=price]");
    browser.awaitText("[data-of-cache]", "Hot keys price");
    assertThat(browser.text("#unknown-cache")).isEmpty();
  }

  @Test
  void everyCellCanBeReadOnAPhoneWithoutScrollingSideways() {
    String key = "long-".repeat(40);
    node.read("price", key);
    browser.open(node.http().url("/#cache=price&key=" + key));
    browser.awaitText("#inspection", "A fresh copy");
    browser.awaitText("#hot", "long-");
    browser.resize(360, 800);
    try {
      Wait.until("it is narrow", () -> browser.run("return innerWidth").getInteger("value") <= 360);
      String unreadable =
          """
          return [...document.querySelectorAll("td, .note, header > *, .choices label")]
              .filter(part => part.checkVisibility())
              .filter(part => part.getBoundingClientRect().right > (part.closest(".card") ?? document.body).getBoundingClientRect().right
                  || part.scrollWidth > part.clientWidth + 1)
              .map(part => part.innerText);
          """;
      assertThat(browser.run(unreadable).getJsonArray("value")).isEmpty();
      String heading =
          "return getComputedStyle(document.querySelector('#nodes td + td'), '::before').content";
      assertThat(browser.run(heading).getString("value")).isEqualTo("\"Lease\"");
    } finally {
      browser.resize(1280, 1000);
    }
  }

  /** Every value is another. */
  private void origin(HttpServerRequest request) {
    answers
        .getOrDefault(request.path().split("/", -1)[1], Future.succeededFuture(200))
        .onSuccess(
            status ->
                request
                    .response()
                    .putHeader(
                        "Cache-Control",
                        request.path().startsWith("/unkept") ? "no-cache" : "public")
                    .setStatusCode(status)
                    .end("" + System.nanoTime()));
  }

  private Future<?> put(String cache) {
    return node.http().send(HttpMethod.PUT, Stage.pathOf(cache, "1"), Buffer.buffer("[]"));
  }

  /** An inspection is of one moment, so it asks again. */
  private void awaitVerdict(String verdict) {
    browser.awaitText("#inspection", " at ");
    Wait.until(
        "the verdict is: " + verdict,
        () -> {
          browser.press("#key", ENTER);
          return browser.awaitText("#inspection", "Key k at ").contains(verdict);
        });
  }
}
