package io.corral;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.corral.testing.Bus;
import io.corral.testing.Catalog;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Caches whose JSON is that of the user's mapper. */
@ExtendWith(VertxExtension.class)
class OwnMapperTest {
  record Lamp(String brandName, String note) {}

  private static final Lamp LAMP = new Lamp("Lux", null);

  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    corral = result(Corral.create(vertx, new CorralOptions()));
  }

  @Test
  void originSendsAndClientsGetTheMappersJson(Vertx vertx) {
    String json = "{\"brand_name\":\"Lux\"}";
    HttpServer origin =
        result(
            vertx
                .createHttpServer()
                .requestHandler(
                    request ->
                        request.response().putHeader("content-type", "application/json").end(json))
                .listen(0, "127.0.0.1"));
    LoaderOptions url = LoaderOptions.url("http://127.0.0.1:" + origin.actualPort() + "/{key}");

    CorralCache<Lamp> lamps =
        corral.cache("lamp", Codec.json(snakes(), Lamp.class), Catalog.options().setLoader(url));

    assertThat(result(lamps.get("1"))).isEqualTo(LAMP);
    assertThat(Bus.whenListening(vertx, "corral.lamp", "1").getJsonObject("value"))
        .isEqualTo(new JsonObject(json));
  }

  @Test
  void declarationsShareValuesIfTheirMappersAreAlikeAndConflictIfNot(Vertx vertx) {
    Corral other = result(Corral.create(vertx, new CorralOptions()));
    CorralCache<Lamp> first = declare(corral, Codec.json(snakes(), Lamp.class));
    CorralCache<Lamp> second = declare(other, Codec.json(snakes(), Lamp.class));

    assertThat(result(first.get("1"))).isEqualTo(LAMP).isSameAs(result(second.get("1")));
    assertThatThrownBy(() -> declare(other, Codec.json(new ObjectMapper(), Lamp.class)))
        .hasMessageStartingWith("caches.lamp.codec is JSON of")
        .hasMessageContaining("by an ObjectMapper");
    assertThatThrownBy(() -> declare(other, Codec.json(Lamp.class)))
        .hasMessageEndingWith("make them the same");
  }

  private static CorralCache<Lamp> declare(Corral handle, Codec<Lamp> codec) {
    return handle.cache("lamp", codec, Catalog.options(), (key, load) -> succeededFuture(LAMP));
  }

  private static ObjectMapper snakes() {
    return new ObjectMapper()
        // Each one has another id.
        .registerModule(new SimpleModule())
        .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
        .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);
  }
}
