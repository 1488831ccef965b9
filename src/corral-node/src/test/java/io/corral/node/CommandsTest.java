package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Certificates;
import io.corral.testing.Client;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands, against one node. A test that counts has a cache of its own. */
@Tag("slow")
class CommandsTest {
  private static final String HOSTILE = "<b>\u001b[2J\u009b\u202e\n";
  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}&&[^\\n]]");

  private static Vertx vertx;
  private static Site site;
  private static TestNode node;
  private static Cli corral;

  @TempDir Path directory;

  @BeforeAll
  static void start() {
    vertx = Vertx.vertx();
    site = new Site(vertx);
    String caches =
        Stream.of(
                "page", "whole", "switched", "hot", "saved", "unread", "warmed", "hostile", "busy")
            .map(name -> cache(name, ""))
            .collect(joining());
    node =
        TestNode.start(
            "http: {port: 0, token: hunter2}\ncaches:\n"
                + caches
                + cache("audited", "audit: {perSecond: 50, grace: 20ms},")
                + cache("stale", "staleIfError: 1h,")
                + cache("full", "maxConcurrentLoads: 1, maxWaitQueueSize: 0,")
                + cache("written", "writer: {url: '%s/writes/{key}'},".formatted(site.url()))
                + cache(
                    "queued",
                    "writer: {url: '%s/letters/{key}', mode: behind},".formatted(site.url())));
    corral = Cli.at(node).with("CORRAL_TOKEN", "hunter2");
  }

  @AfterAll
  static void stop() {
    node.close();
    Await.result(vertx.close());
  }

  @Test
  void getPrintsTheValueAndSaysWhereItWasFound() {
    assertThat(corral.ok("get", "page", "a/b c").out()).isEqualTo("/page/a%2Fb%20c");

    assertThat(corral.ok("get", "page", "a/b c", "--json").json().getMap())
        .containsEntry("source", "local")
        .containsEntry("stale", false)
        .containsEntry("value", "/page/a%2Fb%20c");
  }

  @Test
  void aValueIsExactInAPipeAndTextOnATerminal() {
    byte[] value = {0x1b, '[', '2', 'J', '\n', (byte) 0xff, '\r'};
    site.on("/page/raw", asked -> asked.response().end(Buffer.buffer(value)));

    assertThat(corral.ok("get", "page", "raw").bytes()).isEqualTo(value);
    assertThat(corral.onATerminal().ok("get", "page", "raw").out())
        .isEqualTo("\\u001b[2J\n\uFFFD\\u000d\n");
    assertThat(
            Base64.getDecoder()
                .decode(corral.ok("get", "page", "raw", "--json").json().getString("base64")))
        .isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "café ☕", "-5", "--json", "--", "@file", "${HOME}", "\"q\"", "100%+?#", "status", " "
      })
  void aKeyReachesTheOriginUnchanged(String key) {
    assertThat(corral.ok("get", "page", "--", key).out()).isEqualTo("/page/" + Client.encode(key));
  }

  @Test
  void aKeyOfDotsIsNoStepUp() {
    assertThat(corral.ok("inspect", "page", "..", "--json").json().getString("key"))
        .isEqualTo("..");
  }

  @Test
  void eachWayOfFailingHasItsStatus() {
    answer("/page/none", 404);
    answer("/page/broken", 500);

    assertThat(corral.run("get", "page", "none").failure(3)).startsWith("ABSENT: ");
    assertThat(corral.run("get", "page", "none").bytes()).isEmpty();
    assertThat(corral.run("get", "page", "broken").failure(1)).startsWith("LOAD_FAILED: ");
    assertThat(corral.run("get", "pgae", "1").failure(5)).startsWith("UNKNOWN_CACHE: ");
    assertThat(corral.run("get", "page", "none", "--json").exits(3).json().getString("code"))
        .isEqualTo("ABSENT");
  }

  @Test
  void aLoadThatHangsShowsInInspectAndOverloadsTheNextRead() {
    CompletableFuture<HttpServerResponse> held = site.hold("/full/slow");
    assertThat(corral.run("get", "full", "slow", "--timeout", "1s").failure(6))
        .contains("did not answer in 1s");
    HttpServerResponse origin = held.join();

    assertThat(corral.ok("inspect", "full", "slow").out())
        .containsPattern("no copy +loading for .*, 1 read");
    assertThat(corral.run("get", "full", "other").failure(8)).startsWith("OVERLOADED: ");
    origin.end();
  }

  @Test
  void theTokenComesFromAFileBeforeTheEnvironment() throws IOException {
    Cli wrong = corral.with("CORRAL_TOKEN", "hunter3");
    Path file = Files.writeString(directory.resolve("token"), "hunter2\n");

    assertThat(Cli.at(node).run("status").failure(5)).contains("missing", "CORRAL_TOKEN");
    assertThat(wrong.run("status").failure(5)).contains("wrong").doesNotContain("hunter");
    wrong.ok("mode", "--token-file", file.toString());
  }

  @Test
  void httpsNeedsTheAuthorityAndTheRightNameAndAReadTokenOnlyReads() throws Exception {
    Certificates tls = Certificates.create(directory);
    String ca = tls.certFile().toString();
    try (TestNode secure =
        TestNode.start(
            "http: {port: 0, token: w, readToken: r, tls: {certFile: '%s', keyFile: '%s'}}"
                .formatted(ca, tls.keyFile()))) {
      Cli reader = Cli.at(secure).with("CORRAL_TOKEN", "r");
      String otherName = secure.node().url().replace("127.0.0.1", "localhost");

      reader.ok("status", "--ca-file", ca);
      assertThat(reader.run("status").failure(6)).contains("--ca-file");
      assertThat(reader.run("status", "--ca-file", ca, "--url", otherName).failure(6))
          .contains("a name that its certificate has");
      assertThat(reader.run("status", "--ca-file", tls.keyFile().toString()).failure(2))
          .contains("no certificate");
      assertThat(reader.run("mode", "bypass", "--all", "--ca-file", ca).failure(5))
          .contains("only reads");
    }
  }

  @Test
  void theUrlOptionComesBeforeTheEnvironment() {
    Cli.alone().with("CORRAL_TOKEN", "hunter2").ok("mode", "--url", node.node().url() + "/");
  }

  @Test
  void anotherServersAnswerIsNoSuccess() {
    for (String command : List.of("get page 1", "status", "invalidate page 1")) {
      assertThat(Cli.at(site.url()).run(command.split(" ")).failure(6))
          .contains("answered 200, and not as a Corral node does");
    }
  }

  @Test
  void putWritesAnArgumentAFileOrTheInputAndRemoves() throws IOException {
    Map<String, String> written = new ConcurrentHashMap<>();
    for (String key : List.of("1", "2", "3")) {
      site.on(
          "/writes/" + key,
          asked ->
              asked
                  .body()
                  .onSuccess(
                      body -> {
                        written.put(
                            key,
                            asked.method() + " " + asked.getHeader("Content-Type") + " " + body);
                        asked.response().end();
                      }));
    }
    Path file = Files.writeString(directory.resolve("value"), "thé\n");

    corral.ok("put", "written", "1", "{\"price\": 35}");
    corral.ok("put", "written", "2", "--file", file.toString(), "--type", "text/plain");
    corral.reading("[3]".getBytes(UTF_8)).ok("put", "written", "3", "--file", "-");

    assertThat(written)
        .isEqualTo(
            Map.of(
                "1",
                "PUT application/json {\"price\": 35}",
                "2",
                "PUT text/plain thé\n",
                "3",
                "PUT application/json [3]"));
    assertThat(corral.ok("get", "written", "2").out()).isEqualTo("thé\n");
    corral.ok("put", "written", "2", "--remove");
    assertThat(written.get("2")).startsWith("DELETE");
    corral.run("get", "written", "2").exits(3);
    assertThat(corral.run("put", "written", "1", "not JSON").failure(5)).startsWith("BAD_REQUEST");
  }

  @Test
  void invalidateReachesKeysTagsAndWholeCaches() {
    site.on("/whole/b", asked -> asked.response().putHeader("Surrogate-Key", "brand:7").end());
    assertThat(loadsOfWhole()).containsExactly(1L, 1L, 1L);

    corral.ok("invalidate", "whole", "a");
    assertThat(loadsOfWhole()).containsExactly(2L, 1L, 1L);
    corral.ok("invalidate", "--tag", "brand:7");
    assertThat(loadsOfWhole()).containsExactly(2L, 2L, 1L);
    assertThat(corral.ok("invalidate", "whole", "--all").err()).isEmpty();
    assertThat(loadsOfWhole()).containsExactly(3L, 3L, 2L);
  }

  @Test
  void aMistypedCacheIsPointedOut() {
    assertThat(corral.ok("invalidate", "pgae", "1").err()).contains("Warning", "\"pgae\"", "page");
    assertThat(corral.ok("mode", "bypass", "pgae").err()).contains("Warning", "\"pgae\"");
  }

  @Test
  void inspectSaysWhyAValueIsOld() {
    site.on("/stale/42", asked -> asked.response().putHeader("Surrogate-Key", "brand:9").end("40"));
    assertThat(inspect()).contains("the next read loads", "no copy");
    assertThat(site.requests("/stale/42")).isZero();

    corral.ok("get", "stale", "42");
    assertThat(inspect())
        .contains(
            "Reads get a fresh copy", "has changed since, nobody invalidated it", "Tags: brand:9");

    corral.ok("invalidate", "stale", "42");
    corral.ok("get", "stale", "42");
    assertThat(inspect()).contains("the loader read an old row", "Last invalidation: of the key");

    answer("/stale/42", 500);
    corral.ok("invalidate", "--tag", "brand:9", "--soft");
    assertThat(corral.ok("get", "stale", "42").err()).startsWith("Stale");
    assertThat(inspect())
        .contains("gets the stale copy", "it was softly invalidated", "of the tag \"brand:9\"");
  }

  @Test
  void modeThrowsTheSwitchAndShowsIt() {
    corral.ok("mode", "bypass", "switched");
    read("switched", "1", "1");

    assertThat(site.requests("/switched/1")).isEqualTo(2);
    assertThat(corral.ok("mode").lines()).contains("switched bypass", "page normal");
    assertThat(corral.run("status").lines()).contains("Note: cache switched is in mode bypass");
    corral.ok("mode", "normal", "--all");
    assertThat(corral.ok("mode", "--json").json().getJsonObject("caches").getString("switched"))
        .isEqualTo("normal");
  }

  @Test
  void dismissingNeedsTheIdOfAMissingNode() {
    assertThat(corral.run("status", "--dismiss", "0123ab").failure(3)).endsWith("is not missing");
    assertThat(corral.run("status", "--dismiss", "01").failure(5)).contains("first 6 digits");
  }

  @Test
  void topRanksTheKeysThatReachTheOrigin() {
    site.on(
        "/hot/uncached", asked -> asked.response().putHeader("Cache-Control", "no-store").end("x"));
    read("hot", "uncached", "uncached", "uncached", "popular", "popular", "popular", "popular");

    assertThat(corral.ok("top", "hot", "--limit", "1").lines())
        .containsSubsequence(
            "Most loaded, in the last one to two minutes:",
            "3 0 3 3 0.0% 1B hot uncached",
            "Most missed:",
            "3 0 3 3 0.0% 1B hot uncached",
            "Most read:",
            "1 0 1 4 75.0% 12B hot popular")
        .filteredOn(line -> line.endsWith("uncached"))
        .hasSize(2);
  }

  @Test
  void topWithoutACachePutsTheOneThatLoadsFirst() {
    site.on("/busy/1", asked -> asked.response().putHeader("Cache-Control", "no-store").end());
    read("warmed", "past");
    AtomicBoolean stop = new AtomicBoolean();
    Client client = node.client().with("Authorization: Bearer hunter2");
    CompletableFuture<Void> traffic =
        CompletableFuture.runAsync(
            () -> {
              while (!stop.get()) {
                client.get(Client.entry("busy", "1"));
              }
            },
            // Not the common pool, which may have one thread, and on which the command gets its
            // replies.
            task -> new Thread(task).start());
    try {
      Await.until(() -> assertThat(site.requests("/busy/1")).isGreaterThan(20));
      List<String> lines = corral.ok("top").lines();

      assertThat(lines.get(2)).matches("busy [1-9].* 0\\.0% .* normal");
      assertThat(lines).contains("warmed 0.0 0.0 - - 0 0 normal");
      assertThat(lines.get(lines.indexOf("LOADS REFRESHES MISSES READS HITS SIZE CACHE KEY") + 1))
          .endsWith("busy 1");
    } finally {
      stop.set(true);
      traffic.join();
    }
  }

  @Test
  void hostileKeysTagsAndValuesStayText() {
    site.on("/hostile/" + Client.encode(HOSTILE), asked -> asked.response().end(HOSTILE));
    read("hostile", HOSTILE);
    Cli terminal = corral.onATerminal();

    for (Cli.Run run :
        List.of(
            terminal.ok("get", "hostile", HOSTILE),
            terminal.ok("top", "hostile"),
            terminal.ok("top", "hostile", "--json"),
            terminal.ok("inspect", "hostile", HOSTILE),
            terminal.ok("inspect", "hostile", HOSTILE, "--json"),
            terminal.ok("invalidate", "--tag", HOSTILE, "--json"),
            terminal.run("get", "hostile", "1", HOSTILE).exits(2),
            terminal.run("get", HOSTILE, "1").exits(2))) {
      assertThat(run.out() + run.err()).contains("<b>\\u001").doesNotContainPattern(CONTROLS);
    }
    assertThat(terminal.ok("inspect", "hostile", HOSTILE, "--json").json().getString("key"))
        .isEqualTo(HOSTILE);
  }

  @Test
  void savingsTakesTheShareOfReadsThatWereNotLoaded() {
    read("saved", "a", "a", "a", "a", "a", "a", "b", "b");

    assertThat(savings("saved", "1200", "89.50").exits(0).lines())
        .contains("saved 8 2 75.0%", "Saving: 1,200.00 x 75.00% - 89.50 = 810.50 a month");
    assertThat(savings("saved", "100", "90").out()).contains("= -15.00 a month");
    assertThat(savings("unread", "100", "90").failure(1)).startsWith("no read has been counted");
    assertThat(savings("svaed", "100", "90").failure(5)).contains("\"svaed\"");
  }

  @Test
  void deadLettersAreListedPageByPageRetriedAndDiscarded() {
    Client client =
        node.client().with("Authorization: Bearer hunter2").with("Content-Type: text/plain");
    for (int key = 0; key < 102; key++) {
      answer("/letters/" + key, 422);
      assertThat(client.send("PUT", Client.entry("queued", "" + key), "v").status()).isEqualTo(204);
    }
    Await.until(() -> assertThat(letters("200").getJsonArray("deadLetters")).hasSize(102));
    assertThat(letters("102").getBoolean("more")).isFalse();
    assertThat(letters("101").getBoolean("more")).isTrue();
    assertThat(corral.ok("dead-letters", "list", "queued").out())
        .hasLineCount(101)
        .contains("422", "\"v\"");
    assertThat(corral.ok("inspect", "queued", "7").out()).contains("hides the origin's value");

    answer("/letters/7", 204);
    assertThat(corral.ok("dead-letters", "retry", "queued", "7").out())
        .startsWith("1 dead letter retried");
    Cli.Run some = corral.run("dead-letters", "discard", "queued", "8", "none", "--json");
    assertThat(some.failure(3)).endsWith("has no dead letter of none");
    assertThat(some.json().getInteger("discarded")).isOne();
    assertThat(corral.ok("dead-letters", "discard", "queued", "--all").out())
        .startsWith("100 dead letters discarded");
    assertThat(corral.ok("dead-letters", "list", "queued").out()).contains("no dead letters");
  }

  @Test
  void warmSendsEveryChunk() throws IOException {
    assertThat(warm(numbers(1, 300)).exits(0).lines())
        .endsWith("100% 300 of 300", "Warmed 300 keys of cache warmed.");
    assertThat(IntStream.rangeClosed(1, 300)).allMatch(key -> site.requests("/warmed/" + key) == 1);
    assertThat(
            corral
                .ok("warm", "warmed", directory + "/keys.txt", "--json")
                .json()
                .getInteger("warmed"))
        .isEqualTo(300);
  }

  @Test
  void warmGoesOnAfterAFailedLoadAndFailsAtTheEnd() throws IOException {
    answer("/warmed/1007", 500);

    assertThat(warm(numbers(1001, 1300)).failure(1))
        .contains("1 of 2 chunks", "1 of 250 keys", "500");
    assertThat(site.requests("/warmed/1300")).isOne();
  }

  @Test
  void warmSendsNothingFromAFileWithABadKey() throws IOException {
    assertThat(warm(numbers(2001, 2300) + "k".repeat(1025)).failure(2))
        .contains("keys.txt: line 301: key ");
    assertThat(site.requests("/warmed/2001")).isZero();
  }

  @Test
  void statusShowsTheAuditsFreshnessAndTheKeyThatDiffered() {
    String uri = "/audited/a%1Bb";
    corral.ok("get", "audited", "a\u001bb");
    Await.until(() -> assertThat(corral.run("status").out()).contains("100% of 1 check"));
    site.on(uri, asked -> asked.response().end("edited"));

    corral.ok("get", "audited", "a\u001bb");

    Await.until(
        () ->
            assertThat(corral.run("status").out())
                .contains("50% of 2 checks", "\"a\\u001bb\"  []")
                .contains("Note: cache audited has served values that differ from its origin")
                .doesNotContainPattern(CONTROLS));
  }

  private static String cache(String name, String options) {
    return "  %s: {ttl: 1h, loadTimeout: 1m, %s loader: {url: '%s/%s/{key}'}}\n"
        .formatted(name, options, site.url(), name);
  }

  private static void answer(String uri, int status) {
    site.on(uri, asked -> asked.response().setStatusCode(status).end());
  }

  private static void read(String cache, String... keys) {
    Stream.of(keys).forEach(key -> corral.ok("get", cache, key));
  }

  private static List<Long> loadsOfWhole() {
    read("whole", "a", "b", "c");
    return Stream.of("a", "b", "c").map(key -> site.requests("/whole/" + key)).toList();
  }

  private static String inspect() {
    return corral.ok("inspect", "stale", "42").out();
  }

  private static Cli.Run savings(String cache, String origin, String redis) {
    return corral.run("savings", cache, "--origin-cost", origin, "--redis-cost", redis);
  }

  private static JsonObject letters(String limit) {
    return corral.ok("dead-letters", "list", "queued", "--limit", limit, "--json").json();
  }

  private static String numbers(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(key -> key + "\n").collect(joining());
  }

  private Cli.Run warm(String keys) throws IOException {
    return corral.run(
        "warm", "warmed", Files.writeString(directory.resolve("keys.txt"), keys).toString());
  }
}
