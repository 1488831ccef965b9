package io.corral;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import io.corral.testing.Await;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Caches that are looked up by their names. */
@ExtendWith(VertxExtension.class)
class LookUpTest {
  private record Basket(List<String> items) {}

  private static final class Decimal implements Codec<Integer> {
    @Override
    public Buffer encode(Integer value) {
      return Buffer.buffer("#" + value);
    }

    @Override
    public Integer decode(Buffer bytes) {
      return Integer.valueOf(bytes.toString().substring(1));
    }
  }

  private final CacheOptions options = new CacheOptions().setTtl(Duration.ofHours(1));
  private Vertx vertx;
  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    this.vertx = vertx;
    corral = result(Corral.create(vertx, new CorralOptions()));
  }

  @Test
  void usesTheDeclaredLoaderWriterAndValues() {
    List<Write<Integer>> written = new CopyOnWriteArrayList<>();
    CorralCache<Integer> declared =
        corral.cache(
            "price",
            Integer.class,
            options,
            (id, load) -> succeededFuture(id.length()),
            writes -> succeededFuture(written.addAll(writes)));

    CorralCache<Integer> found = Corral.of(vertx).cache("price", Integer.class);

    assertThat(result(found.get("lamp"))).isEqualTo(4);
    assertThat(result(declared.getEntry("lamp")).source()).isEqualTo(Source.LOCAL);
    result(found.put("lamp", 35));
    assertThat(written).extracting(Write::value).containsExactly(35);
    assertThat(result(declared.get("lamp"))).isEqualTo(35);
    assertThat(Corral.of(vertx).cache("price", Integer.class)).isSameAs(found);
  }

  @Test
  void findsTypedKeysOnlyByTheirType() {
    corral.cache(
        "name", Long.class, String.class, options, (id, load) -> succeededFuture("#" + id));

    assertThat(result(corral.cache("name", Long.class, String.class).get(7L))).isEqualTo("#7");
    assertThat(result(corral.cache("name", long.class, Codec.string()).get(8L))).isEqualTo("#8");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> corral.cache("name", UUID.class, String.class))
        .withMessage("cache name is declared with keys of java.lang.Long, not java.util.UUID");
    assertThatIllegalArgumentException().isThrownBy(() -> corral.cache("name", String.class));
  }

  @Test
  void unknownNameOrOtherValuesAreRefusedByName() {
    corral.cache("price", Integer.class, options);
    corral.cache("price", Integer.class);

    assertThatThrownBy(() -> corral.cache("prize", Integer.class))
        .isInstanceOfSatisfying(
            CorralException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNKNOWN_CACHE))
        .hasMessage("cache \"prize\" is not declared; this node has [price]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> corral.cache("price", Long.class))
        .withMessageContainingAll("cache price", "java.lang.Integer", "not java.lang.Long");
    assertThatIllegalArgumentException().isThrownBy(() -> corral.cache("price", Codec.string()));
  }

  @Test
  void classFindsASharedOrCustomCodec() {
    CorralCache<Basket> baskets =
        corral.cache(
            "basket",
            Codec.json(Basket.class).shared(),
            options,
            (id, load) -> succeededFuture(new Basket(new ArrayList<>())));
    corral.cache("price", new Decimal(), options, (id, load) -> succeededFuture(40));

    assertThat(result(corral.cache("basket", Basket.class).get("a")))
        .isSameAs(result(baskets.get("a")));
    assertThat(result(corral.cache("price", Integer.class).get("a"))).isEqualTo(40);
    assertThatIllegalArgumentException().isThrownBy(() -> corral.cache("price", String.class));
  }

  @Test
  void codecFindsGenericValues() {
    TypeReference<List<Long>> type = new TypeReference<>() {};
    corral.cache("ids", Codec.json(type), options, (id, load) -> succeededFuture(List.of(7L)));

    assertThat(result(corral.cache("ids", Codec.json(type)).get("a"))).containsExactly(7L);
  }

  @Test
  void givesTypesToACacheFromTheOptions() {
    vertx
        .eventBus()
        .<JsonObject>consumer(
            "catalog",
            request ->
                request.reply(
                    JsonObject.of(
                        "found", true, "value", request.body().getString("key").length())));
    CacheOptions onTheBus =
        new CacheOptions(JsonObject.of("ttl", "1h", "loader", JsonObject.of("address", "catalog")));
    result(Corral.create(vertx, new CorralOptions().addCache("digits", onTheBus)));

    assertThat(result(corral.cache("digits", Long.class, Integer.class).get(1234L))).isEqualTo(4);
  }

  @Test
  void followsARedeployedLoader() {
    String first = deploy(() -> declare(1));
    CorralCache<Integer> found = corral.cache("price", Integer.class);
    assertThat(result(found.get("a"))).isEqualTo(1);

    result(vertx.undeploy(first));
    deploy(() -> declare(2));

    assertThat(result(found.get("b"))).isEqualTo(2);
  }

  @Test
  void endsWithItsVerticleSoThatTheCacheMayChange() {
    String owner = deploy(() -> declare(1));
    String user = deploy(() -> corral.cache("price", Integer.class));

    Await.results(List.of(vertx.undeploy(owner), vertx.undeploy(user)));

    assertThatThrownBy(() -> corral.cache("price", Integer.class))
        .hasMessageContaining("is not declared");
    corral.cache("price", Long.class, Long.class, options, (id, load) -> succeededFuture(id));
    assertThat(result(corral.cache("price", Long.class, Long.class).get(7L))).isEqualTo(7L);
  }

  private void declare(int price) {
    corral.cache("price", Integer.class, options, (id, load) -> succeededFuture(price));
  }

  private String deploy(Runnable start) {
    return result(
        vertx.deployVerticle(
            context -> {
              start.run();
              return succeededFuture();
            }));
  }
}
