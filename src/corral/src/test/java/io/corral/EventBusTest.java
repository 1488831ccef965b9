package io.corral;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Bus;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The event-bus door: a {@link CorralVerticle} from JSON, a loader verticle and a client. */
@ExtendWith(VertxExtension.class)
class EventBusTest {
  private final Map<String, Object> replies = new ConcurrentHashMap<>();
  private final List<JsonObject> loads = new CopyOnWriteArrayList<>();
  private Vertx vertx;

  @BeforeEach
  void deploy(Vertx vertx) {
    this.vertx = vertx;
    vertx
        .eventBus()
        .<JsonObject>consumer(
            "catalog.load",
            load -> {
              loads.add(load.body().put("action", load.headers().get("action")));
              Object reply =
                  replies.getOrDefault(load.body().getString("key"), JsonObject.of("found", false));
              if (reply instanceof Throwable failure) {
                load.fail(500, failure.getMessage());
              } else {
                load.reply(reply);
              }
            });
    JsonObject config =
        new JsonObject(
            """
            {"address": "cache", "caches": {
              "product": {"ttl": "5m", "loader": {"address": "catalog.load"}},
              "unloadable": {"ttl": "5m"}}}
            """);
    result(
        vertx.deployVerticle(
            CorralVerticle.class.getName(), new DeploymentOptions().setConfig(config)));
  }

  @Test
  void getLoadsOnceAndInvalidateReachesTheLoadersTags() {
    replies.put("42", found(JsonObject.of("price", 10)).put("tags", JsonArray.of("brand:7")));

    JsonObject first = get("42");
    assertThat(first.fieldNames()).containsExactly("found", "value", "source", "ageMs", "stale");
    assertThat(first.getJsonObject("value")).isEqualTo(JsonObject.of("price", 10));
    assertThat(first.getString("source")).isEqualTo("ORIGIN");
    assertThat(get("42").getString("source")).isEqualTo("LOCAL");
    assertThat(loads)
        .containsExactly(JsonObject.of("cache", "product", "key", "42", "action", "load"));

    replies.put("42", found(JsonObject.of("price", 11)));
    assertThat(
            result(
                Bus.request(
                    vertx, "cache", "invalidate", JsonObject.of("tags", JsonArray.of("brand:7")))))
        .isEmpty();
    assertThat(get("42").getJsonObject("value")).isEqualTo(JsonObject.of("price", 11));
  }

  @Test
  void warmAndGetAllTakeKeysAndSoftInvalidationIsTaken() {
    Stream.of("b", "a").forEach(key -> replies.put(key, found(key.toUpperCase(Locale.ROOT))));
    JsonObject keys = JsonObject.of("keys", JsonArray.of("b", "absent", "a"));

    assertThat(result(Bus.request(vertx, "cache.product", "warm", keys))).isEmpty();
    assertThat(result(Bus.request(vertx, "cache.product", "getAll", keys)).encode())
        .isEqualTo("{\"values\":{\"b\":\"B\",\"a\":\"A\"}}");
    assertThat(loads).hasSize(3);

    result(
        Bus.request(
            vertx,
            "cache",
            "invalidate",
            JsonObject.of("caches", JsonArray.of("product"), "soft", true)));
    assertThat(get("a").getString("source")).isEqualTo("ORIGIN");
    assertRefused(
        "cache.product", "getAll", new JsonObject(), ErrorCode.BAD_REQUEST, "keys is missing");
    assertRefused(
        "cache",
        "setMode",
        JsonObject.of("mode", "off"),
        ErrorCode.BAD_REQUEST,
        "normal or no-election or bypass");
  }

  @Test
  void everyKindOfValueComesBackAsItWasSent() {
    for (Object value :
        List.of("", "text", "\"quoted\"", 1L << 60, 1.5, false, JsonArray.of(1, "a"))) {
      replies.put("k" + value, found(value));
      assertThat(get("k" + value).getMap())
          .containsEntry("found", true)
          .containsEntry("value", value);
    }
    assertThat(get("absent").getMap()).containsEntry("found", false).containsEntry("value", null);
  }

  @Test
  void javaReadsWhatTheBusLoadsAndIgnoresFieldsThatItsTypeLacks() {
    record Product(String name) {}
    replies.put("42", found(JsonObject.of("name", "lamp", "extra", 1)).put("ttl", "10s"));
    CorralCache<Product> cache =
        Corral.of(vertx)
            .cache("product", Product.class, new CacheOptions().setTtl(Duration.ofMinutes(5)));

    Entry<Product> entry = result(cache.getEntry("42"));

    assertThat(entry.value()).isEqualTo(new Product("lamp"));
    assertThat(entry.remainingTtl()).isLessThanOrEqualTo(Duration.ofSeconds(10));
    assertThat(loads).hasSize(1);
  }

  @Test
  void bytesTravelAsBase64BothWays() {
    Buffer bytes = Buffer.buffer(new byte[] {0, -1});
    replies.put("42", found(bytes));
    CorralCache<Buffer> cache =
        Corral.of(vertx)
            .cache("product", Buffer.class, new CacheOptions().setTtl(Duration.ofMinutes(5)));

    assertThat(result(cache.get("42"))).isEqualTo(bytes);
    assertThat(get("42").getBuffer("value")).isEqualTo(bytes);
  }

  @Test
  void badRepliesOfALoaderFailTheReadAndNameTheFault() {
    Map<Object, String> faults =
        Map.of(
            new IllegalStateException("database down"),
            "database down",
            "text",
            "must reply with a JsonObject",
            JsonObject.of("value", 1),
            "{found, value}",
            JsonObject.of("found", true),
            "without a value",
            found(1).put("tag", "t"),
            "tag is unknown",
            found(1).put("tags", JsonArray.of("")),
            "tag is empty",
            found(1).put("ttl", 60),
            "add a unit");

    faults.forEach(
        (reply, cause) -> {
          replies.put("42", reply);
          assertRefused(
              "cache.product", "get", JsonObject.of("key", "42"), ErrorCode.LOAD_FAILED, cause);
        });
  }

  @Test
  void badRequestsGetCodedFailuresAndTheNodeGoesOn() {
    JsonObject key = JsonObject.of("key", "42");
    assertRefused(
        "cache.product",
        "gte",
        key,
        ErrorCode.BAD_REQUEST,
        "\"gte\"; cache.product takes deadLetters, discardDeadLetters, get,");
    assertRefused("cache.product", null, key, ErrorCode.BAD_REQUEST, "action header is missing");
    assertRefused("cache.product", "get", "42", ErrorCode.BAD_REQUEST, "send a JsonObject");
    assertRefused("cache.product", "get", null, ErrorCode.BAD_REQUEST, "key is missing");
    assertRefused("cache.product", "get", JsonObject.of("key", 42), ErrorCode.BAD_REQUEST, "text");
    assertRefused(
        "cache.product",
        "get",
        JsonObject.of("key", "k".repeat(1025)),
        ErrorCode.BAD_REQUEST,
        "1024");
    assertRefused(
        "cache", "invalidate", JsonObject.of("tag", "t"), ErrorCode.BAD_REQUEST, "tag is unknown");
    assertRefused(
        "cache",
        "invalidate",
        JsonObject.of("keys", JsonArray.of("42")),
        ErrorCode.BAD_REQUEST,
        "keys must be");
    JsonArray tooMany =
        new JsonArray(IntStream.rangeClosed(0, 100_000).mapToObj(i -> "t" + i).toList());
    assertRefused(
        "cache", "invalidate", JsonObject.of("tags", tooMany), ErrorCode.TOO_LARGE, "100,000");

    assertThat(get("42").getBoolean("found")).isFalse();
  }

  @Test
  void onlyCachesThatCanLoadListen() {
    assertThat(
            Bus.refusal(Bus.request(vertx, "cache.unloadable", "get", JsonObject.of("key", "k")))
                .failureType())
        .isEqualTo(ReplyFailure.NO_HANDLERS);
    JsonObject caches = result(Bus.request(vertx, "cache", "status", null)).getJsonObject("caches");
    assertThat(caches.getJsonObject("unloadable").getBoolean("canLoad")).isFalse();
    assertThat(caches.getJsonObject("product").getBoolean("canLoad")).isTrue();
  }

  private void assertRefused(
      String address, String action, Object body, ErrorCode code, String cause) {
    ReplyException refusal = Bus.refusal(Bus.request(vertx, address, action, body));
    assertThat(refusal).hasMessageStartingWith(code + ": ").hasMessageContaining(cause);
    assertThat(refusal.failureCode()).isEqualTo(code.status());
  }

  private JsonObject get(String key) {
    return Bus.get(vertx, "cache.product", key);
  }

  private static JsonObject found(Object value) {
    return JsonObject.of("found", true, "value", value);
  }
}
