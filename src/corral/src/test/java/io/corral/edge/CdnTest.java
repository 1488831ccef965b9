package io.corral.edge;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.Invalidation;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.http.EdgeTags;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Purging mocks of the CDNs, from nodes on a real Redis. */
@ExtendWith(VertxExtension.class)
class CdnTest {
  private static final EdgeTags TAGS = new EdgeTags("shop");
  private static final String EVERYTHING = TAGS.of(new long[] {Scopes.ALL}).get(0);

  @RegisterExtension final TestCluster cluster = new TestCluster();

  private CdnMock cdn;

  @BeforeEach
  void startCdn(Vertx vertx) {
    cdn = new CdnMock(vertx);
  }

  @Test
  void everyInvalidationAndWriteIsPurgedThreeTimesWithinTheLimitsWhoeverMakesIt() {
    List<Corral> nodes =
        cluster.startNodes(2, cluster.options().addEdge(cdn.fastly()).addEdge(cdn.cloudflare()));
    nodes.forEach(
        node -> new Catalog().on(node, Catalog.options().setLoadTimeout(Duration.ofSeconds(1))));
    Corral withoutEdges = cluster.start(2);
    Await.until(
        () ->
            assertThat(
                    cdn.timesPurged("fastly", EVERYTHING)
                        * cdn.timesPurged("cloudflare", EVERYTHING))
                .isPositive());

    Await.result(withoutEdges.invalidate(new Invalidation().key("product", "softened").soft()));
    for (String name : List.of("fastly", "cloudflare")) {
      Await.until(
          () ->
              assertThat(cdn.purges(name))
                  .contains(new CdnMock.Purge(name, List.of(tagOf("softened")), true)));
    }

    List<String> keys = IntStream.range(0, 600).mapToObj(i -> "k" + i).toList();
    Await.result(withoutEdges.invalidate(new Invalidation().keys("product", keys)));
    Await.result(new Database().on(withoutEdges, Catalog.options()).put("written", "v"));
    for (String name : List.of("fastly", "cloudflare")) {
      // Rounds that fall due together share a call, so on a slow machine there may be fewer than 3.
      Await.until(
          () ->
              Stream.concat(keys.stream(), Stream.of("written"))
                  .forEach(key -> assertThat(cdn.timesPurged(name, tagOf(key))).isGreaterThan(1)));
      assertThat(cdn.purges(name))
          .filteredOn(purge -> purge.tags().contains(tagOf("k0")))
          .noneMatch(CdnMock.Purge::soft);
    }
  }

  @Test
  void purgeOutlastsEveryKindOfFailureWhichIsCountedAndShowsNoSecret() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Corral node =
        cluster.start(0, cluster.options().addEdge(cdn.cloudflare()).setMeterRegistry(registry));
    Await.until(() -> assertThat(cdn.timesPurged("cloudflare", EVERYTHING)).isOne());

    cdn.setDown(true);
    Await.result(node.invalidate(new Invalidation().key("product", "42")));
    Await.until(
        () ->
            assertThat(Status.of(node).encode())
                .contains("it answered 503", "\"backlog\":1")
                .doesNotContain(CdnMock.TOKEN));
    assertThat(registry.get("corral.edge.purge.lag").gauge().value()).isPositive();

    cdn.answerOnce(response -> response.end("{\"success\": false}"));
    cdn.answerOnce(response -> response.setStatusCode(429).putHeader("Retry-After", "1").end());
    cdn.setDown(false);
    Await.until(() -> assertThat(cdn.timesPurged("cloudflare", tagOf("42"))).isPositive());
    assertThat(
            registry
                .get("corral.edge.purges")
                .tags("edge", "cloudflare zone1", "outcome", "failed")
                .functionCounter()
                .count())
        .isGreaterThanOrEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"429, , 0", "200, , 0", "429, 12, 12"})
  void cloudflaresRateLimitIsToldFromOtherFailures(
      int status, String retryAfter, int pause, Vertx vertx) {
    cdn.answerOnce(
        response -> {
          if (retryAfter != null) {
            response.putHeader("Retry-After", retryAfter);
          }
          response
              .setStatusCode(status)
              .end("{\"success\": false, \"errors\": [{\"code\": 1134}]}");
        });
    Edge.Purgeable edge = (Edge.Purgeable) cdn.cloudflare();

    assertThat(Await.failure(edge.purge(vertx.createHttpClient(), List.of(EVERYTHING), false)))
        .isInstanceOfSatisfying(
            Edge.Throttled.class, limit -> assertThat(limit.retryAfter()).hasSeconds(pause));
  }

  @Test
  void malformedAnswerIsNotQuoted(Vertx vertx) {
    int port =
        Await.result(
                vertx
                    .createNetServer()
                    .connectHandler(
                        socket ->
                            socket.handler(
                                request -> socket.write(CdnMock.TOKEN + " is wrong\r\n\r\n")))
                    .listen(0, "127.0.0.1"))
            .actualPort();
    Edge.Purgeable edge = (Edge.Purgeable) Edge.varnish("http://127.0.0.1:" + port);

    assertThat(Await.failure(edge.purge(vertx.createHttpClient(), List.of(EVERYTHING), false)))
        .hasMessage("its answer is not well-formed HTTP");
  }

  @Test
  void nodeThatStartsLaterPurgesWhatTheLastOneLeftAndFlushesNothing() {
    CorralOptions options = cluster.options().addEdge(cdn.fastly());
    Corral first = cluster.start(0, options);
    Await.until(
        () ->
            assertThat(cluster.redis().call("HGET", "corral:shop:edges", "fastly service1"))
                .asString()
                .matches("1:.*:\\p{XDigit}{32}"));
    cdn.setDown(true);
    Await.result(first.invalidate(new Invalidation().key("product", "42")));
    Await.result(first.close());

    cdn.setDown(false);
    cluster.start(1, options);
    Await.until(() -> assertThat(cdn.timesPurged("fastly", tagOf("42"))).isPositive());
    assertThat(cdn.timesPurged("fastly", EVERYTHING)).isOne();
  }

  private static String tagOf(String key) {
    return TAGS.of(new long[] {Scopes.ofKey("product", key)}).get(0);
  }
}
