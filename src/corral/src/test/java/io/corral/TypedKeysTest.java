package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Caches whose keys are not strings, in one process. */
@ExtendWith(VertxExtension.class)
class TypedKeysTest {
  private record Offer(long shop, String sku) {}

  private static final Offer LAMP = new Offer(42, "desk lamp");

  private final CacheOptions options = new CacheOptions().setTtl(Duration.ofHours(1));
  private final List<Object> loaded = new CopyOnWriteArrayList<>();
  private final List<KeyedWrite<Long, Integer>> written = new CopyOnWriteArrayList<>();
  private Vertx vertx;
  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    this.vertx = vertx;
    corral = result(Corral.create(vertx, new CorralOptions()));
  }

  @Test
  void loaderGetsTheKeyAndEveryKindOfInvalidationReachesIt() {
    KeyedCache<Offer, Integer> offers =
        corral.cache("offer", Offer.class, Integer.class, options, this::count);
    assertThat(result(offers.get(LAMP))).isEqualTo(1);
    assertThat(result(offers.getEntry(new Offer(42, "desk lamp"))).source())
        .isEqualTo(Source.LOCAL);

    result(offers.invalidate(LAMP));
    assertThat(result(offers.get(LAMP))).isEqualTo(2);
    result(corral.invalidate(new Invalidation().key(offers, LAMP)));
    assertThat(result(offers.get(LAMP))).isEqualTo(3);
    result(corral.invalidate(new Invalidation().keys(offers, List.of(new Offer(1, ""), LAMP))));
    assertThat(result(offers.get(LAMP))).isEqualTo(4);
    result(corral.invalidate(new Invalidation().key("offer", "(42,\"desk lamp\")")));
    assertThat(result(offers.get(LAMP))).isEqualTo(5);
    result(offers.invalidateAll());
    assertThat(result(offers.get(LAMP))).isEqualTo(6);
    assertThat(loaded).containsOnly(LAMP);
  }

  @Test
  void batchLoaderGetsTheMissingKeysTogetherEachWithItsOwnLoad() {
    KeyedCache<Long, Integer> prices = batched();

    result(prices.warm(List.of(1L, 2L)));
    assertThat(result(prices.getAll(List.of(4L, 2L, -1L, 3L, 4L))))
        .containsExactly(entry(4L, 40), entry(2L, 20), entry(3L, 30));
    assertThat(result(prices.getEntry(3L)).tags()).containsExactly("row:3");
    assertThat(result(prices.get(5L))).isEqualTo(50);
    assertThat(loaded).containsExactly(Set.of(1L, 2L), Set.of(4L, -1L, 3L), Set.of(5L));
  }

  @Test
  void writerAndUpdateGetTheKeyAndTheirValuesAreCached() {
    KeyedCache<Long, Integer> prices = writable();

    result(prices.put(7L, 35));
    result(prices.remove(8L));
    result(prices.update(9L, (id, load) -> succeededFuture(id.intValue())));
    result(prices.update(10L, () -> succeededFuture(1)));

    assertThat(written)
        .extracting(KeyedWrite::key, KeyedWrite::value, KeyedWrite::removed)
        .containsExactly(tuple(7L, 35, false), tuple(8L, null, true));
    assertThat(result(prices.getAll(List.of(7L, 8L, 9L, 10L))))
        .isEqualTo(Map.of(7L, 35, 9L, 9, 10L, 1));
    assertThat(loaded).isEmpty();
  }

  @Test
  void callMayBringItsOwnLoader() {
    KeyedCache<UUID, Integer> users = corral.cache("user", UUID.class, Integer.class, options);
    UUID id = new UUID(1, 2);

    assertThat(result(users.getIfPresent(id))).isNull();
    assertThat(result(users.get(id, this::count))).isEqualTo(1);
    assertThat(result(users.getIfPresent(id))).isEqualTo(1);
    assertThat(loaded).containsExactly(id);
  }

  @Test
  void valueDependsOnTheTypedKeysThatItsLoaderRead() {
    KeyedCache<Long, Integer> prices = writable();
    KeyedCache<Offer, String> pages =
        corral.cache(
            "page",
            Offer.class,
            String.class,
            options,
            (offer, load) ->
                vertx
                    .timer(1)
                    .compose(later -> prices.getAll(List.of(1L)))
                    .compose(all -> prices.get(offer.shop()).map(one -> all + " and " + one)));
    assertThat(result(pages.get(LAMP))).isEqualTo("{1=1} and 2");

    result(prices.invalidate(2L));
    assertThat(result(pages.getEntry(LAMP)).source()).isEqualTo(Source.LOCAL);
    result(prices.invalidate(42L));
    assertThat(result(pages.get(LAMP))).isEqualTo("{1=1} and 3");
    result(prices.invalidate(1L));
    assertThat(result(pages.get(LAMP))).isEqualTo("{1=4} and 3");
  }

  @Test
  void readThroughTheLoadIsNestedFromAnyThread() {
    KeyedCache<Long, Integer> prices =
        corral.cache("price", Long.class, Integer.class, options, this::count);
    CorralCache<String> pages =
        corral.cache(
            "page",
            String.class,
            options,
            (key, load) ->
                Future.fromCompletionStage(
                        CompletableFuture.supplyAsync(
                            () ->
                                Future.all(load.get(prices, 1L), load.getAll(prices, List.of(2L)))))
                    .compose(reads -> reads)
                    .map("page"));

    for (long id = 1; id <= 2; id++) {
      result(pages.get("a"));
      assertThat(result(pages.getIfPresent("a"))).isEqualTo("page");
      result(prices.invalidate(id));
      assertThat(result(pages.getIfPresent("a"))).isNull();
    }
  }

  @Test
  void blockingCodeMayAwaitAndItsReadsAreNested() {
    KeyedCache<Long, Integer> prices = writable();
    KeyedCache<Long, Integer> single =
        corral.cache(
            "single",
            Long.class,
            Integer.class,
            options,
            KeyedLoader.blocking((id, load) -> prices.get(id).await()),
            KeyedWriter.blocking(
                writes -> prices.put(writes.get(0).key(), writes.get(0).value()).await()));
    KeyedCache<Long, Integer> batch =
        corral.cache(
            "batch",
            Long.class,
            Integer.class,
            options,
            KeyedBatchLoader.blocking((ids, loads) -> single.getAll(ids).await()));
    assertThat(result(batch.get(7L))).isEqualTo(1);

    result(prices.invalidate(7L));
    assertThat(result(batch.get(7L))).isEqualTo(2);
    result(single.put(7L, 35));
    assertThat(written).extracting(KeyedWrite::key).containsExactly(7L);
    assertThat(result(batch.get(7L))).isEqualTo(35);
  }

  @Test
  void respondsWithTheValueOfAKey() {
    KeyedCache<Long, Integer> prices = batched();
    HttpServer server =
        result(
            vertx
                .createHttpServer()
                .requestHandler(
                    request -> {
                      if (request.path().equals("/stored")) {
                        prices.respond(request, 3L);
                      } else {
                        prices.respond(request, 4L, "text/plain", price -> "$" + price);
                      }
                    })
                .listen(0, "127.0.0.1"));
    HttpClient client = vertx.createHttpClient();
    Function<String, Future<String>> get =
        path ->
            client
                .request(HttpMethod.GET, server.actualPort(), "127.0.0.1", path)
                .compose(request -> request.send().compose(HttpClientResponse::body))
                .map(Object::toString);

    assertThat(result(get.apply("/stored"))).isEqualTo("30");
    assertThat(result(get.apply("/rendered"))).isEqualTo("$40");
    result(client.close());
  }

  @Test
  void clientNamesAKeyByItsTextAndAnyOtherIsRefusedUnloaded() {
    KeyedCache<Long, Integer> prices = writable();
    assertThat(Bus.whenListening(vertx, "corral.price", "7").getInteger("value")).isEqualTo(1);
    assertThat(result(prices.get(7L))).isEqualTo(1);

    for (String text : List.of("007", "+7", "seven", "007")) {
      assertBadRequest(request("get", JsonObject.of("key", text)));
    }
    assertThat(loaded).containsExactly(7L);
  }

  @Test
  void batchLoaderIsNotCalledForAnotherSpelling() {
    batched();
    Bus.whenListening(vertx, "corral.price", "7");

    assertBadRequest(request("getAll", JsonObject.of("keys", JsonArray.of("7", "007"))));
    assertBadRequest(request("warm", JsonObject.of("keys", JsonArray.of("007"))));
    assertThat(loaded).containsExactly(Set.of(7L));
  }

  @Test
  void writerIsNotCalledForAnotherSpelling() {
    writable();
    Bus.whenListening(vertx, "corral.price", "7");

    assertThat(Bus.refusal(request("put", JsonObject.of("key", "007", "value", 1))))
        .hasMessageContaining("must be written as");
    assertBadRequest(request("get", JsonObject.of("key", "007")));
    assertThat(written).isEmpty();
  }

  @Test
  void rejectedWriteBehindIsADeadLetterUnderItsText() {
    KeyedCache<Offer, Integer> offers =
        corral.cache(
            "offer",
            Offer.class,
            Integer.class,
            options.setWriter(new WriterOptions().setMode(WriteMode.BEHIND)),
            this::count,
            writes -> failedFuture(new WriteRejectedException("no such shop")));

    result(offers.put(LAMP, 35));

    Await.until(
        () ->
            assertThat(result(offers.deadLetters().list()))
                .extracting(letter -> offers.keyType().parse(letter.key()))
                .containsExactly(LAMP));
  }

  @Test
  void otherSpellingIsNeitherQueuedNorGivenToALoaderOutsideJava() {
    vertx
        .eventBus()
        .consumer("catalog", call -> call.reply(JsonObject.of("found", true, "value", 1)));
    CacheOptions outside =
        new CacheOptions(
            JsonObject.of(
                "ttl",
                "1h",
                "loader",
                JsonObject.of("address", "catalog"),
                "writer",
                JsonObject.of("address", "catalog", "mode", "behind")));
    corral.cache("price", Long.class, Integer.class, outside);
    Bus.whenListening(vertx, "corral.price", "7");

    assertBadRequest(request("get", JsonObject.of("key", "007")));
    assertBadRequest(request("getAll", JsonObject.of("keys", JsonArray.of("007"))));
    assertBadRequest(request("warm", JsonObject.of("keys", JsonArray.of("007"))));
    assertBadRequest(request("put", JsonObject.of("key", "007", "value", 1)));
    assertBadRequest(request("remove", JsonObject.of("key", "007")));
  }

  @Test
  void keyWithoutAUsableTextFailsTheFuture() {
    KeyedCache<Offer, Integer> offers =
        corral.cache("offer", Offer.class, Integer.class, options, this::count);

    failure(offers.get(null), ErrorCode.BAD_REQUEST);
    failure(offers.invalidate(null), ErrorCode.BAD_REQUEST);
    failure(offers.getAll(Arrays.asList(LAMP, null)), ErrorCode.BAD_REQUEST);
    failure(offers.get(new Offer(1, "x".repeat(1024))), ErrorCode.BAD_REQUEST);
    assertThat(loaded).isEmpty();
  }

  @Test
  void badKeyInsideALoaderIsNotTheCallersFault() {
    KeyedCache<Long, Long> broken =
        corral.cache(
            "broken",
            Long.class,
            Long.class,
            options,
            (id, load) -> succeededFuture(KeyType.of(Long.class).parse("0" + id)));

    failure(broken.get(7L), ErrorCode.LOAD_FAILED);
  }

  @Test
  void declarationWithUnsupportedOrOtherKeysIsRefusedAndChangesNothing() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> corral.cache("price", Double.class, String.class, options))
        .withMessageContaining("java.lang.Double cannot be a key");
    writable();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> corral.cache("price", UUID.class, Integer.class, options))
        .withMessage("cache price is declared with keys of java.lang.Long, not java.util.UUID");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> corral.cache("price", Integer.class, options))
        .withMessageContaining("not java.lang.String");
    assertThat(result(corral.cache("price", long.class, Integer.class, options).get(7L)))
        .isEqualTo(1);
  }

  private Future<Integer> count(Object key, Load load) {
    loaded.add(key);
    return succeededFuture(loaded.size());
  }

  private KeyedCache<Long, Integer> writable() {
    return corral.cache(
        "price",
        Long.class,
        Integer.class,
        options,
        this::count,
        writes -> succeededFuture(written.addAll(writes)));
  }

  private KeyedCache<Long, Integer> batched() {
    KeyedBatchLoader<Long, Integer> loader =
        (ids, loads) -> {
          loaded.add(ids);
          ids.forEach(id -> loads.apply(id).tag("row:" + id));
          return succeededFuture(
              ids.stream().filter(id -> id > 0).collect(toMap(id -> id, id -> id.intValue() * 10)));
        };
    return corral.cache("price", Long.class, Integer.class, options, loader);
  }

  private Future<JsonObject> request(String action, JsonObject body) {
    return Bus.request(vertx, "corral.price", action, body);
  }

  private static void assertBadRequest(Future<JsonObject> request) {
    ReplyException refusal = Bus.refusal(request);
    assertThat(refusal.failureCode()).as(refusal.getMessage()).isEqualTo(400);
  }
}
