package io.corral.node;

import static io.corral.testing.RawServer.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Client;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an origin's headers let the cache do with a value (RFC 9111). */
class OriginCachingTest {
  private static final String STRICT = "Cache-Control: must-revalidate\r\n";
  private static final String DATED = STRICT + "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\n";
  private static final String DOWN = "HTTP/1.1 503 Down\r\nContent-Length: 0\r\n\r\n";

  @AutoClose private static final RawOriginNode SHOP = new RawOriginNode();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Cache-Control: no-store",
        "Cache-Control: no-cache",
        "cache-control: max-age=60, Private",
        "Cache-Control: public\r\nCache-Control: ,NO-CACHE ,",
        "Cache-Control: max-age=60; no-cache",
        "Cache-Control: private=\"Set-Cookie\"",
        "Cache-Control: no-cache=\"Set-Cookie, X-User\", max-age=60",
        "Cache-Control: a=\"\\\"\", no-store",
        "Cache-Control: a=\"never closed, no-store",
        "Cache-Control: max-age=0, must-revalidate",
        "Cache-Control: proxy-revalidate, max-age=\"0\"",
        "Cache-Control: max-age=60, s-maxage=0",
        "Cache-Control: s-maxage=-1",
        "Cache-Control: s-maxage=60, s-maxage=0",
        "Cache-Control: s-maxage=60\r\nAge: 60",
        STRICT + "Expires: 0",
        STRICT + "Expires: Thu, 01 Jan 1970 00:00:00 GMT",
        "Pragma: no-cache",
        "Vary: *",
        "Vary: Accept\r\nVary: Origin, *"
      })
  void answerIsNotServedAgainWithoutAsking(String headers) {
    String found = SHOP.key(ok("page", headers));
    String absent = SHOP.key(ok("", headers).replace("200 OK", "404 Not Found"));

    for (int i = 0; i < 2; i++) {
      assertThat(SHOP.read("windowed", found).body()).isEqualTo("page");
      SHOP.read(absent).problem(404, "ABSENT");
    }

    assertThat(SHOP.requests(found)).hasSize(2);
    assertThat(SHOP.requests(absent)).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Cache-Control: public, max-age=0, x-private, no-cache-at-all",
        "Cache-Control: a=\"b, no-store, c\", d=private",
        "Cache-Control: max-age=60\r\nAge: 90\r\nPragma: no-cache",
        "Cache-Control: must-revalidate",
        "Cache-Control: s-maxage=99999999999999999999",
        "Expires: 0",
        "Vary: Accept-Encoding, Cookie"
      })
  void answerIsKeptForTheCachesTtl(String headers) {
    assertThat(secondsLeft(headers)).isBetween(3500L, 3600L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Cache-Control: max-age=600, must-revalidate\r\nExpires: 0",
        "Cache-Control: max-age=0, S-MaxAge=\"600\"",
        "Cache-Control: s-maxage=900\r\nAge: 300, 0",
        "Cache-Control: s-maxage=600\r\nAge: old",
        DATED + "Expires: Sun, 06 Nov 1994 08:59:37 GMT",
        DATED + "Expires: Sunday, 06-Nov-94 08:59:37 GMT",
        DATED + "Expires: Sun Nov  6 08:59:37 1994"
      })
  void answerThatMustNotGoStaleIsKeptForItsOwnLifetime(String headers) {
    assertThat(secondsLeft(headers)).isBetween(500L, 600L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"must-revalidate", "proxy-revalidate", "s-maxage=600"})
  void staleWindowDoesNotOpenAfter(String directive) {
    String strict = refreshing(ok("page", "Cache-Control: " + directive), DOWN);
    String lenient = refreshing(ok("page", "Cache-Control: max-age=600"), DOWN);

    SHOP.read("windowed", strict).problem(502, "LOAD_FAILED");
    assertThat(SHOP.read("windowed", lenient).body()).isEqualTo("page");
  }

  @Test
  void loadAsksProxiesForNoCopyUnlessItsOwnHeadersSayOtherwise() {
    SHOP.read("page", "asking");
    SHOP.read("wide", "asking");

    assertThat(SHOP.requests("asking"))
        .extracting(request -> request.header("Cache-Control"))
        .containsExactly("no-cache", "max-age=0");
  }

  @Test
  void a410IsAbsentAndRemembered() {
    String key = SHOP.key("HTTP/1.1 410 Gone\r\nContent-Length: 0\r\n\r\n");

    SHOP.read(key).problem(404, "ABSENT");
    SHOP.read(key).problem(404, "ABSENT");

    assertThat(SHOP.requests(key)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\r\n",
        "ETag: \"v1\"\r\nContent-Length: 4\r\nContent-Encoding: gzip\r\n\r\n",
        "ETag: W/\"v1\"\r\nContent-Type: text/html\r\nContent-Length: 4\r\n\r\nmore"
      })
  void a304KeepsTheValueAsItWas(String rest) {
    String key =
        refreshing(
            ok("page", "ETag: W/\"v1\"", "Content-Type: text/plain"),
            "HTTP/1.1 304 Not Modified\r\n" + rest);

    Client.Reply kept = SHOP.read("windowed", key);

    assertThat(kept.body()).isEqualTo("page");
    assertThat(kept.header("Content-Type")).isEqualTo("text/plain");
    assertThat(kept.header("Cache-Status")).contains("detail=origin");
    assertThat(conditionsOf(key)).containsExactly(null, "W/\"v1\"");
  }

  @Test
  void a304ForAnotherValueIsFollowedByALoadWithNoCondition() {
    String key = refreshing(ok("old", "ETag: \"v1\""), DOWN);
    SHOP.origin.on(
        "/" + key,
        request ->
            request.send(
                request.header("If-None-Match") == null
                    ? ok("new")
                    : "HTTP/1.1 304 Not Modified\r\nETag: \"v2\"\r\n\r\n"));

    assertThat(SHOP.read("windowed", key).body()).isEqualTo("new");
    assertThat(conditionsOf(key)).containsExactly(null, "\"v1\"", null);
  }

  @Test
  void a304ThatForbidsReuseEndsTheValue() {
    String key =
        refreshing(ok("old", "ETag: \"v1\""), "HTTP/1.1 304 OK\r\nCache-Control: no-cache\r\n\r\n");
    assertThat(SHOP.read("windowed", key).body()).isEqualTo("old");
    SHOP.origin.on("/" + key, request -> request.send(DOWN));

    SHOP.read("windowed", key).problem(502, "LOAD_FAILED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ETag: *", "ETag: \"a\"\r\nETag: \"b\"", "ETag: \"a\", \"b\"", "ETag:"})
  void etagThatNamesNoSingleValueIsNoCondition(String headers) {
    String key = refreshing(ok("old", headers), ok("new"));

    assertThat(SHOP.read("windowed", key).body()).isEqualTo("new");
    assertThat(conditionsOf(key)).containsExactly(null, null);
  }

  @Test
  void tagThatIsNotUtf8FailsTheLoad() {
    assertThat(SHOP.read(SHOP.key(ok("", "Surrogate-Key: caf\u00e9"))).problem(502, "LOAD_FAILED"))
        .contains("Surrogate-Key is not UTF-8");
  }

  private static List<String> conditionsOf(String key) {
    return SHOP.requests(key).stream().map(request -> request.header("If-None-Match")).toList();
  }

  /** A key of the cache with a window, that has had one answer and is now due for the other. */
  private static String refreshing(String first, String then) {
    String key = SHOP.key(first);
    SHOP.read("windowed", key);
    SHOP.origin.on("/" + key, request -> request.send(then));
    Cli.at(SHOP.node).ok("invalidate", "--soft", "windowed", key);
    return key;
  }

  private static long secondsLeft(String headers) {
    String key = SHOP.key(ok("page", headers));
    SHOP.read(key);
    Matcher remaining =
        Pattern.compile("\"remainingMs\" *: *(\\d+)")
            .matcher(SHOP.node.client().get("/v1/caches/page/copies/" + key).body());
    assertThat(remaining.find()).as("a copy is kept").isTrue();
    return Long.parseLong(remaining.group(1)) / 1000;
  }
}
