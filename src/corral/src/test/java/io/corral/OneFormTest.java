package io.corral;

import static io.corral.testing.Await.result;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonValue;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.junit5.VertxExtension;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The local tier keeps a value's bytes only while something needs them. */
@ExtendWith(VertxExtension.class)
class OneFormTest {
  private static final String TEXT = "Grüße, 😀 \"quoted\" ".repeat(200);
  private static final Duration SWEEP = ofSeconds(6);

  record Flat(String text, BigDecimal price) {}

  record Nested(String text, List<Flat> lines) {}

  record Formatted(String text, @JsonFormat(pattern = "dd.MM.yyyy") LocalDate day) {}

  record Labelled(String text, Colour colour) {}

  enum Colour {
    RED;

    static volatile String label = "red";

    @JsonValue
    String label() {
      return label;
    }

    @JsonCreator
    static Colour of(String any) {
      return RED;
    }
  }

  static class Bean {
    public String text = TEXT;
    public List<String> roles = new ArrayList<>(List.of("buyer"));
  }

  static class Computing extends Bean {
    public int getLength() {
      return text.length();
    }
  }

  private final ManualClock clock = ManualClock.create();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private Corral corral;
  private CorralCache<Object> cache;
  private HttpClient client;
  private int port;

  static Stream<Object> valuesThatGiveTheirBytesAgain() {
    return Stream.of(
        TEXT,
        new Flat(TEXT, new BigDecimal("1.50")),
        new Nested(TEXT, List.of(new Flat("a", BigDecimal.TEN))),
        new Bean());
  }

  static Stream<Object> valuesThatDoNot() {
    return Stream.of(new Computing(), new Formatted(TEXT, LocalDate.of(2020, 2, 29)));
  }

  @BeforeEach
  void start(Vertx vertx) {
    corral =
        result(Corral.create(vertx, new CorralOptions().setClock(clock).setMeterRegistry(meters)));
    client = vertx.createHttpClient();
    port =
        result(
                vertx
                    .createHttpServer()
                    .requestHandler(
                        request ->
                            cache
                                .respond(request, "k")
                                .onFailure(failed -> request.response().end()))
                    .listen(0, "127.0.0.1"))
            .actualPort();
  }

  @ParameterizedTest
  @MethodSource("valuesThatGiveTheirBytesAgain")
  void bytesAreDroppedAndComeBackForGoodOnceAClientWantsThem(Object value) {
    load(value);
    String response = overHttp();
    double both = bytesAfterASweep(Duration.ZERO);

    assertThat(bytesAfterASweep(SWEEP)).isLessThan(both - TEXT.length());
    assertThat(result(cache.getEntry("k")).source()).isEqualTo(Source.LOCAL);
    assertThat(result(cache.get("k"))).usingRecursiveComparison().isEqualTo(value);
    assertThat(bytesAfterASweep(SWEEP)).as("Java needs no bytes").isLessThan(both - TEXT.length());

    assertThat(overHttp()).isEqualTo(response);
    assertThat(bytesAfterASweep(SWEEP)).isEqualTo(both);
    assertThat(bytesAfterASweep(SWEEP)).isEqualTo(both);
    assertThat(overHttp()).isEqualTo(response);
  }

  @ParameterizedTest
  @MethodSource("valuesThatGiveTheirBytesAgain")
  void callerThatChangesItsValueChangesNoBytes(Object value) {
    load(value);
    String response = overHttp();
    bytesAfterASweep(SWEEP);

    Object own = result(cache.get("k"));
    if (own instanceof Bean bean) {
      bean.roles.clear();
    } else if (own instanceof Nested nested) {
      nested.lines().clear();
    }

    assertThat(overHttp()).isEqualTo(response);
  }

  @ParameterizedTest
  @MethodSource("valuesThatDoNot")
  void bytesThatTheFieldsAloneWouldNotGiveAreKept(Object value) {
    load(value);
    String response = overHttp();
    double both = bytesAfterASweep(Duration.ZERO);

    assertThat(bytesAfterASweep(SWEEP)).isEqualTo(both);
    assertThat(overHttp()).isEqualTo(response);
  }

  @Test
  void valueThatNoLongerGivesItsBytesIsNotSentAndIsLoadedAgain() {
    load(new Labelled(TEXT, Colour.RED));
    bytesAfterASweep(SWEEP);
    Colour.label = "rouge";

    assertThat(overHttp()).doesNotContain(TEXT.substring(0, 5));
    assertThat(bytesAfterASweep(SWEEP)).isZero();
    assertThat(overHttp()).contains("rouge");
  }

  @SuppressWarnings("unchecked")
  private void load(Object value) {
    cache =
        corral.cache(
            "value",
            (Class<Object>) value.getClass(),
            new CacheOptions().setTtl(Duration.ofHours(1)),
            (key, load) -> Future.succeededFuture(value));
    result(cache.get("k"));
  }

  private double bytesAfterASweep(Duration wait) {
    clock.advance(wait);
    result(clock.settle());
    // The tier is weighed each second.
    clock.advance(ofSeconds(1));
    result(clock.settle());
    return meters.get("corral.local.bytes").gauge().value();
  }

  private String overHttp() {
    return result(
        client
            .request(HttpMethod.GET, port, "127.0.0.1", "/")
            .compose(
                request ->
                    request
                        .send()
                        .compose(
                            response ->
                                response.body().map(body -> response.getHeader("ETag") + body))));
  }
}
