package io.corral.impl.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.corral.CorralOptions;
import io.corral.HttpCaching;
import io.corral.edge.Edge;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DownstreamTest {
  private static final Edge VARNISH = Edge.varnish("http://127.0.0.1:1");
  private static final Edge FASTLY = cdn("fastly", "serviceId");
  private static final Edge CLOUDFLARE = cdn("cloudflare", "zoneId");
  private static final List<Edge> ALL = List.of(VARNISH, FASTLY, CLOUDFLARE, Edge.nginx());
  private static final EdgeTags TAGS = new EdgeTags("shop");
  private static final long[] SCOPES = {17, 18};
  private static final Pattern LIFETIME = Pattern.compile("(?:max-age|s-maxage)=(\\d+)|^(\\d+)$");

  @Test
  void eachEdgeIsToldInItsOwnDialect() {
    Map<String, String> headers =
        headers(
            "{'edgeTtl': '1m', 'edgeTtls': {'Cloudflare': '10s'}, 'staleWhileRevalidate': '5m', 'staleIfError': '1h'}",
            ALL,
            subject(100, false));

    List<String> tags = TAGS.of(SCOPES);
    assertThat(headers)
        .containsExactly(
            Map.entry("xkey", String.join(" ", tags)),
            Map.entry(
                "Surrogate-Control", "max-age=60, stale-while-revalidate=300, stale-if-error=3600"),
            Map.entry("Surrogate-Key", String.join(" ", tags)),
            Map.entry(
                "CDN-Cache-Control", "max-age=10, stale-while-revalidate=300, stale-if-error=3600"),
            Map.entry("Cache-Tag", String.join(",", tags)),
            Map.entry("X-Accel-Expires", "1"),
            Map.entry(
                "Cache-Control",
                "max-age=0, s-maxage=60, stale-while-revalidate=300, stale-if-error=3600"));
    assertThat(tags)
        .allMatch(tag -> tag.matches("[0-9a-f]{16}"))
        .doesNotContainAnyElementsOf(new EdgeTags("blog").of(SCOPES));
  }

  @Test
  void cdnAloneGetsNoSharedLifetimeInCacheControlAndABrowserNoWindowWithoutATtl() {
    assertThat(
            headers(
                "{'edgeTtl': '1m', 'staleWhileRevalidate': '5m'}",
                List.of(CLOUDFLARE),
                subject(100, false)))
        .containsEntry("Cache-Control", "max-age=0");
    assertThat(
            headers(
                "{'browserTtl': '1d', 'immutable': true, 'staleIfError': '5s'}",
                ALL,
                subject(100, false)))
        .containsExactly(
            Map.entry("Cache-Control", "private, max-age=100, stale-if-error=5, immutable"));
  }

  @Property(seed = "1", tries = 300)
  void noLifetimeOutlastsTheValueAndNothingPersonalIsShared(
      @ForAll @IntRange(max = 5) int browser,
      @ForAll @IntRange(max = 5) int edge,
      @ForAll @IntRange(max = 5) int remaining,
      @ForAll @IntRange(max = 4) int edges,
      @ForAll boolean personal) {
    Map<String, String> headers =
        headers(
            "{'browserTtl': '%ds', 'edgeTtl': '%ds'}".formatted(browser, edge),
            ALL.subList(0, edges),
            subject(remaining, personal));

    headers.values().stream()
        .flatMap(value -> LIFETIME.matcher(value).results())
        .forEach(
            found ->
                assertThat(Long.parseLong(found.group().replaceAll(".*=", "")))
                    .isLessThanOrEqualTo(remaining));
    if (personal || edge == 0 || remaining == 0) {
      assertThat(headers).containsOnlyKeys("Cache-Control");
      assertThat(headers.get("Cache-Control")).matches("private, no-store|private, max-age=[1-5]");
    } else if (edges > 0) {
      assertThat(headers).containsKey("xkey");
    }
  }

  @Test
  void tagsThatDoNotFitAreNeverDropped() {
    Function<Integer, Downstream.Subject> withTags =
        count ->
            new Downstream.Subject(100, true, true, false, LongStream.range(0, count).toArray());

    assertThat(
            headers("{'edgeTtl': '1m'}", List.of(VARNISH), withTags.apply(470))
                .get("xkey")
                .split(" "))
        .hasSize(470);
    assertThat(headers("{'edgeTtl': '1m'}", List.of(VARNISH), withTags.apply(471)))
        .isEqualTo(Downstream.NO_STORE);
    assertThat(headers("{'edgeTtl': '1m'}", List.of(FASTLY), withTags.apply(900)))
        .containsKey("Surrogate-Key");
    assertThat(headers("{'edgeTtl': '1m'}", List.of(FASTLY), withTags.apply(1000)))
        .isEqualTo(Downstream.NO_STORE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'type': 'varnish'} | edges[0].url is missing",
        "{'url': 'http://a'} | edges[0].type is missing",
        "{'type': 'akamai'} | varnish or fastly",
        "{'type': 'varnish', 'url': 'http://user:s3cret@a'} | no user or query",
        "{'type': 'nginx', 'url': 'http://a'} | url is unknown",
        "{'type': 'Fastly', 'serviceId': 'a/../b', 'token': 's3cret'} | serviceId must be",
        "{'type': 'cloudflare', 'zoneId': 'z', 'token': 's3cret s3cret'} | token must be",
        "{'type': 'varnish', 'url': 'http://a'}, {'type': 'varnish', 'url': 'http://a'} | given twice"
      })
  void senselessEdgeIsRefusedByName(String edges, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new CorralOptions(json("{'edges': [" + edges + "]}")))
        .withMessageContaining(message)
        .withMessageNotContaining("s3cret");
  }

  private static Map<String, String> headers(
      String http, List<Edge> edges, Downstream.Subject subject) {
    return new Downstream(new HttpCaching(json(http)), edges, TAGS).headersOf(subject);
  }

  private static Downstream.Subject subject(long remaining, boolean personal) {
    return new Downstream.Subject(remaining, true, true, personal, SCOPES);
  }

  private static Edge cdn(String type, String idName) {
    return Edge.fromJson(
        JsonObject.of("type", type, idName, "id", "token", "t", "url", "http://127.0.0.1:1"));
  }

  private static JsonObject json(String text) {
    return new JsonObject(text.replace('\'', '"'));
  }
}
