package io.corral;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.type.TypeReference;
import io.corral.testing.Anatomy;
import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a value is when it comes back, here and on another node. */
class ValuesTest {
  @RegisterExtension final TestCluster cluster = new TestCluster("--appendonly", "yes");

  record Product(long id, BigDecimal price, Instant since) {}

  record Old(String name) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record New(String name, String brand) {}

  @Test
  void absentAndTheEmptyStringAreDifferentAndEachLoadedOnce() {
    Catalog catalog = new Catalog().put("empty", "");

    for (Corral node : cluster.startNodes(2)) {
      CorralCache<String> cache = catalog.on(node);
      assertThat(result(cache.get("absent"))).isNull();
      assertThat(result(cache.get("empty"))).isEmpty();
    }

    assertThat(catalog.loads()).isEqualTo(2);
  }

  @Test
  void changingAListThatWasReturnedChangesNoLaterRead() {
    List<String> loaded = new ArrayList<>(List.of("a"));
    CorralCache<List<String>> cache =
        cluster
            .start(0)
            .cache(
                "list",
                Codec.json(new TypeReference<List<String>>() {}),
                Catalog.options(),
                (key, load) -> succeededFuture(loaded));

    result(cache.get("k")).add("by the first caller");
    result(cache.get("k")).add("by a caller that hit");
    loaded.add("by the loader");

    assertThat(result(cache.get("k"))).containsExactly("a");
  }

  @Test
  void immutableValueIsSharedAndAHitIsTheSameCompletedFuture() {
    CorralCache<Old> cache =
        cluster
            .start(0)
            .cache(
                "old", Old.class, Catalog.options(), (key, load) -> succeededFuture(new Old(key)));
    Old first = result(cache.get("k"));

    assertThat(cache.get("k")).isSameAs(cache.get("k"));
    assertThat(cache.get("k").result()).isSameAs(first);
  }

  @Test
  void mutableValueIsSharedOnlyIfItsCodecIsMarked() {
    Corral node = cluster.start(0);
    Loader<Buffer> loader = (key, load) -> succeededFuture(Buffer.buffer(key));
    CorralCache<Buffer> copied = node.cache("copied", Buffer.class, Catalog.options(), loader);
    CorralCache<Buffer> shared =
        node.cache("shared", Codec.buffer().shared(), Catalog.options(), loader);

    result(copied.get("k")).setByte(0, (byte) 'x');

    assertThat(result(copied.get("k")).toString()).isEqualTo("k");
    assertThat(result(shared.get("k"))).isSameAs(result(shared.get("k")));
  }

  @Test
  void setsLongsDecimalsAndInstantsAreEqualOnAnotherNodeAndOnTheBus() {
    Product product =
        new Product(
            (1L << 53) + 1,
            new BigDecimal("12345678901234567890.10"),
            Instant.ofEpochSecond(1_700_000_000, 123_456_789));
    Set<Product> products = Set.of(product, new Product(2, BigDecimal.ONE, Instant.EPOCH));
    Codec<Set<Product>> codec = Codec.json(new TypeReference<>() {});
    List<Corral> nodes = cluster.startNodes(2);
    result(
        nodes
            .get(0)
            .cache("set", codec, Catalog.options(), (key, load) -> succeededFuture(products))
            .get("k"));

    Entry<Set<Product>> onB =
        result(nodes.get(1).cache("set", codec, Catalog.options()).getEntry("k"));

    assertThat(onB.source()).isEqualTo(Source.REDIS);
    assertThat(onB.value()).isEqualTo(products);
    JsonArray onBus =
        Bus.whenListening(TestCluster.vertx(2), "corral.set", "k").getJsonArray("value");
    assertThat(onBus.stream().map(JsonObject.class::cast))
        .map(
            json ->
                new Product(
                    json.getLong("id"),
                    new BigDecimal(json.getString("price")),
                    json.getInstant("since")))
        .containsExactlyInAnyOrderElementsOf(products);
  }

  @Test
  void untypedDecimalKeepsEveryDigitOnEveryNodeAndOnTheBus() {
    BigDecimal exact = new BigDecimal("12345678901234567.89");
    JsonObject row = JsonObject.of("n", exact, "id", 5L, "price", new BigDecimal("19.90"));
    List<Corral> nodes = cluster.startNodes(2);
    Loader<JsonObject> loader = (key, load) -> succeededFuture(row);

    for (Corral node : nodes) {
      JsonObject read =
          result(node.cache("row", JsonObject.class, Catalog.options(), loader).get("k"));
      assertThat(read.getMap()).isEqualTo(row.getMap());
    }

    Vertx client = TestCluster.vertx(2);
    JsonObject one = Bus.whenListening(client, "corral.row", "k").getJsonObject("value");
    JsonObject all =
        result(Bus.request(client, "corral.row", "getAll", JsonObject.of("keys", List.of("k"))));
    assertThat(one).isEqualTo(JsonObject.of("n", exact.toString(), "id", 5, "price", 19.9));
    assertThat(all.getJsonObject("values").getJsonObject("k")).isEqualTo(one);
  }

  record Mixed(ReleasedValues.Group group, ReleasedValues.Price price, Map<String, Object> more) {}

  @Test
  void writeBehindGivesItsWriterAndEveryReaderTheSameValue() {
    ReleasedValues.Price price = new ReleasedValues.Price();
    price.setAmount(19);
    Mixed mixed =
        new Mixed((ReleasedValues.Group) ReleasedValues.all().get("group"), price, Map.of("n", 5L));
    Promise<Mixed> written = Promise.promise();
    Promise<Void> stored = Promise.promise();
    List<CorralCache<Mixed>> caches =
        cluster.startNodes(2).stream()
            .map(
                node ->
                    node.cache(
                        "mixed",
                        Mixed.class,
                        Catalog.options().setWriter(new WriterOptions().setMode(WriteMode.BEHIND)),
                        (key, load) -> succeededFuture(),
                        writes -> {
                          written.tryComplete(writes.get(0).value());
                          return stored.future();
                        }))
            .toList();

    result(caches.get(0).put("k", mixed));
    Mixed fromEntry = result(caches.get(1).get("k"));
    result(caches.get(1).invalidate("k"));
    Mixed fromQueue = result(caches.get(1).get("k"));
    stored.complete();

    assertThat(List.of(fromEntry, fromQueue, result(written.future())))
        .map(Anatomy::of)
        .containsOnly(Anatomy.of(mixed));
  }

  static class Fee {}

  static class Waived extends Fee {}

  record Bill(Fee fee) {}

  @Test
  void loadOrWriteOfAValueThatCannotComeBackFailsAndSaysWhy() {
    Bill bill = new Bill(new Waived());
    String why = "Bill.fee is a Waived, but would be read as a Fee; declare its exact type";
    CorralCache<Bill> cache =
        cluster
            .start(0)
            .cache(
                "bill",
                Bill.class,
                Catalog.options(),
                (key, load) -> succeededFuture(bill),
                writes -> succeededFuture());

    assertThat(Await.failure(cache.get("k"), ErrorCode.LOAD_FAILED)).hasMessageContaining(why);
    assertThat(Await.failure(cache.put("k", bill), ErrorCode.BAD_REQUEST))
        .hasMessageContaining(why);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void nodesWhoseClassesDifferEachGetWholeValuesAndEveryInvalidation(int newVersion) {
    List<Corral> nodes = cluster.startNodes(2);
    AtomicReference<String> name = new AtomicReference<>("v1");
    CorralCache<Old> old =
        nodes
            .get(0)
            .cache(
                "product",
                Old.class,
                Catalog.options(),
                (key, load) -> succeededFuture(new Old(name.get())));
    CorralCache<New> fresh =
        nodes
            .get(1)
            .cache(
                "product",
                New.class,
                Catalog.options().setVersion(newVersion),
                (key, load) -> succeededFuture(new New(name.get(), "brand")));

    assertThat(result(old.get("gained"))).isEqualTo(new Old("v1"));
    assertThat(result(fresh.get("gained"))).isEqualTo(new New("v1", "brand"));
    assertThat(result(fresh.get("lost"))).isEqualTo(new New("v1", "brand"));
    assertThat(result(old.getEntry("lost")).source()).isEqualTo(Source.ORIGIN);
    assertThat(nodes)
        .allMatch(node -> Status.count(node, "undecodable_value") == (newVersion == 1 ? 1 : 0));

    name.set("v2");
    result(old.invalidate("gained"));
    assertThat(result(fresh.get("gained"))).isEqualTo(new New("v2", "brand"));
    assertThat(result(old.get("gained"))).isEqualTo(new Old("v2"));
  }

  @Test
  void valuePastALimitIsReturnedButNotStoredAndCounted() {
    Corral node = cluster.start(0);
    CorralCache<String> cache =
        node.cache(
            "product",
            String.class,
            Catalog.options().setMaxValueSize(10),
            (key, load) -> {
              IntStream.range(0, Integer.parseInt(key)).forEach(i -> load.tag("tag" + i));
              return succeededFuture("x".repeat(key.equals("0") ? 11 : 10));
            });

    for (String key : List.of("0", "4096", "4097")) {
      assertThat(result(cache.get(key))).startsWith("x");
    }

    assertThat(Stream.of("0", "4096", "4097").map(key -> result(cache.getEntry(key)).source()))
        .containsExactly(Source.ORIGIN, Source.LOCAL, Source.ORIGIN);
    assertThat(Status.count(node, "value_too_large")).isEqualTo(2);
    assertThat(Status.count(node, "too_many_tags")).isEqualTo(2);
    assertThat(cluster.redis().call("DBSIZE")).as("control and one entry").isEqualTo(2L);
  }

  @Test
  void keysThatLookAlikeStayApart() {
    List<String> keys =
        List.of("{a}", "%7Ba}", "a:1", "a\u0000", "a", "é", "e\u0301", "😀", "x".repeat(1024));
    List<CorralCache<String>> caches =
        cluster.startNodes(2).stream()
            .map(
                node ->
                    node.cache(
                        "echo",
                        String.class,
                        Catalog.options(),
                        (key, load) -> succeededFuture(key)))
            .toList();

    keys.forEach(key -> result(caches.get(0).get(key)));

    for (String key : keys) {
      Entry<String> entry = result(caches.get(1).getEntry(key));
      assertThat(entry.value()).isEqualTo(key);
      assertThat(entry.source()).isEqualTo(Source.REDIS);
    }
  }
}
