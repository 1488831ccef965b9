package io.corral;

import static io.corral.testing.Await.result;
import static io.corral.testing.Catalog.options;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.corral.testing.TestCluster;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import io.vertx.tracing.opentelemetry.OpenTelemetryTracingFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two clustered nodes that trace with the real SDK. */
class TracingTest {
  private static final List<SpanData> SPANS = new CopyOnWriteArrayList<>();
  private static final OpenTelemetrySdk SDK =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(new Collector()))
                  .build())
          .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
          .build();
  private static final List<Vertx> MEMBERS = new ArrayList<>();
  private static final List<Corral> NODES = new ArrayList<>();
  private static RedisServer redis;
  private static HttpClient client;
  private static int origin;

  @BeforeAll
  static void start() {
    redis = new RedisServer();
    int first = Ports.free();
    for (int port : List.of(first, Ports.free())) {
      ClusterOptions cluster =
          new ClusterOptions()
              .setName("traced-" + first)
              .setPort(port)
              .setMembers(List.of("127.0.0.1:" + first));
      MEMBERS.add(
          result(
              Vertx.builder()
                  .with(CorralCluster.vertxOptions(cluster, new VertxOptions()))
                  .withClusterManager(
                      new HazelcastClusterManager(CorralCluster.hazelcastConfig(cluster)))
                  .withTracer(new OpenTelemetryTracingFactory(SDK))
                  .buildClustered()));
    }
    CorralOptions options =
        new CorralOptions()
            .setNamespace("shop")
            .setRedis(redis.url())
            .setFailoverOverlap(Duration.ZERO);
    MEMBERS.forEach(member -> NODES.add(result(Corral.create(member, options))));
    NODES.forEach(node -> TestCluster.awaitPeers(node, 1));
    client = MEMBERS.get(0).createHttpClient();
    origin =
        result(
                MEMBERS
                    .get(0)
                    .createHttpServer(
                        new HttpServerOptions().setTracingPolicy(TracingPolicy.IGNORE))
                    .requestHandler(
                        asked -> asked.response().end("" + asked.getHeader("traceparent")))
                    .listen(0, "127.0.0.1"))
            .actualPort();
  }

  @AfterAll
  static void stop() {
    Await.results(NODES.stream().map(Corral::close).toList());
    MEMBERS.forEach(member -> result(member.close()));
    redis.close();
  }

  @BeforeEach
  void forget() {
    SPANS.clear();
  }

  @Test
  void missIsInItsRequestsTraceWithTheLoadersOwnSpansAndAHitIsNot() {
    CorralCache<String> cache = declare(0, "price", options(), (key, load) -> askOrigin());
    int shop =
        result(
                MEMBERS
                    .get(0)
                    .createHttpServer()
                    .requestHandler(
                        asked ->
                            cache
                                .get("secret-key")
                                .compose(miss -> cache.get("secret-key"))
                                .onSuccess(asked.response()::end))
                    .listen(0, "127.0.0.1"))
            .actualPort();

    result(
        client
            .request(HttpMethod.GET, shop, "127.0.0.1", "/")
            .compose(request -> request.send().compose(HttpClientResponse::body)));

    awaitPaths(
        "GET",
        "GET > corral get price",
        "GET > corral get price > corral load price",
        "GET > corral get price > corral load price > GET");
    assertThat(attribute("corral get price", "corral.source")).isEqualTo("origin");
    assertThat(SPANS.toString()).doesNotContain("secret-key");
  }

  @Test
  void blockingLoaderOfAPageHasItsOwnSpansAndItsNestedReadsBelowIt() {
    CorralCache<String> parts =
        declare(0, "part", options().setTraceKeys(true), (key, load) -> succeededFuture(key));
    CorralCache<String> pages =
        declare(
            0,
            "page",
            options(),
            Loader.blocking(
                (key, load) -> {
                  SDK.getTracer("test").spanBuilder("SELECT").startSpan().end();
                  return parts.get("lamp").await();
                }));

    result(traced(() -> pages.getAll(List.of("a"))));

    String load = "request > corral getAll page > corral load page";
    awaitPaths(
        "request",
        "request > corral getAll page",
        load,
        load + " > SELECT",
        load + " > corral get part",
        load + " > corral get part > corral load part");
    assertThat(attribute("corral get part", "corral.key")).isEqualTo("lamp");
  }

  @Test
  void followersOnEitherNodeLinkToTheLeader() {
    Catalog catalog = new Catalog().put("42", "v1");
    List<CorralCache<String>> caches = NODES.stream().map(catalog::on).toList();
    catalog.hold();
    List<Future<String>> reads = new ArrayList<>(List.of(traced(() -> caches.get(0).get("42"))));
    catalog.awaitLoads(1);
    caches.forEach(cache -> reads.add(traced(() -> cache.get("42"))));
    TestCluster.awaitFollowing(NODES.get(1), "product", "42");
    catalog.release();
    Await.results(reads);

    String leader = named("corral load product").get(0).getParentSpanId();
    assertThat(named("corral get product"))
        .extracting(
            span ->
                span.getLinks().stream().map(link -> link.getSpanContext().getSpanId()).toList())
        .containsExactlyInAnyOrder(List.of(), List.of(leader), List.of(leader));
  }

  @Test
  void invalidationsAndWritesHaveSpans() {
    CorralCache<String> cache =
        NODES.get(0).cache("stock", String.class, options(), new Catalog(), writes -> askOrigin());

    result(
        traced(
            () ->
                Future.all(
                    cache.put("a", "1"),
                    cache.update("b", () -> askOrigin()),
                    cache.invalidate("c"),
                    NODES.get(0).invalidateTag("sale"))));

    awaitPaths(
        "request",
        "request > corral put stock",
        "request > corral put stock > GET",
        "request > corral update stock",
        "request > corral update stock > GET",
        "request > corral invalidate stock",
        "request > corral invalidate");
  }

  @Test
  void failureIsAnErrorThatDoesNotNameTheKey() {
    CorralCache<String> cache =
        declare(0, "broken", options(), (key, load) -> failedFuture(new IOException(key)));

    Await.failure(traced(() -> cache.get("secret-key")));

    assertThat(named("corral get broken").get(0).getStatus().getStatusCode())
        .isEqualTo(StatusCode.ERROR);
    assertThat(attribute("corral load broken", "error.type")).isEqualTo("java.io.IOException");
    assertThat(SPANS.toString()).doesNotContain("secret-key");
  }

  @Test
  void urlLoaderPassesTheTraceOnAndKeepsItsUrlOutOfIt() {
    JsonObject loader = JsonObject.of("url", "http://127.0.0.1:" + origin + "/{key}?token=secret");
    CorralCache<String> cache =
        NODES
            .get(0)
            .cache(
                "remote",
                String.class,
                new CacheOptions(JsonObject.of("ttl", "1h", "loader", loader)));

    String sent = result(traced(() -> cache.get("secret-key")));

    assertThat(sent).contains(named("corral load remote").get(0).getSpanId());
    assertThat(SPANS.toString()).doesNotContain("secret");
  }

  @Test
  void callOutsideATraceMakesNoSpan() {
    CorralCache<String> cache = declare(0, "quiet", options(), (key, load) -> askOrigin());

    result(cache.get("a").compose(value -> cache.invalidate("a")));

    assertThat(SPANS).isEmpty();
  }

  private static CorralCache<String> declare(
      int node, String name, CacheOptions options, Loader<String> loader) {
    return NODES.get(node).cache(name, String.class, options, loader);
  }

  private static Future<String> askOrigin() {
    return client
        .request(HttpMethod.GET, origin, "127.0.0.1", "/")
        .compose(request -> request.send().compose(HttpClientResponse::body))
        .map(Buffer::toString);
  }

  /** In a trace of its own, from this thread, which is none of Vert.x's. */
  private static <T> Future<T> traced(Supplier<Future<T>> call) {
    Span request = SDK.getTracer("test").spanBuilder("request").setNoParent().startSpan();
    return Context.root().with(request).wrapSupplier(call).get().andThen(ended -> request.end());
  }

  private static void awaitPaths(String... paths) {
    Await.until(
        () -> assertThat(SPANS).extracting(TracingTest::pathOf).containsExactlyInAnyOrder(paths));
  }

  private static String pathOf(SpanData span) {
    return SPANS.stream()
        .filter(parent -> parent.getSpanId().equals(span.getParentSpanId()))
        .map(parent -> pathOf(parent) + " > " + span.getName())
        .findAny()
        .orElse(span.getName());
  }

  private static List<SpanData> named(String name) {
    return SPANS.stream().filter(span -> span.getName().equals(name)).toList();
  }

  private static String attribute(String span, String name) {
    return named(span).get(0).getAttributes().get(AttributeKey.stringKey(name));
  }

  private static final class Collector implements SpanExporter {
    @Override
    public CompletableResultCode export(Collection<SpanData> spans) {
      SPANS.addAll(spans);
      return CompletableResultCode.ofSuccess();
    }

    @Override
    public CompletableResultCode flush() {
      return CompletableResultCode.ofSuccess();
    }

    @Override
    public CompletableResultCode shutdown() {
      return CompletableResultCode.ofSuccess();
    }
  }
}
