package io.corral.impl.codec;

import static io.corral.impl.codec.RoundTrip.sent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.type.TypeReference;
import io.corral.Codec;
import io.corral.impl.value.Content;
import io.corral.impl.value.Encoding;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonCodecTest {
  record Money(BigDecimal amount, Currency currency) {}

  record Tree(String name, Tree parent, Optional<Money> price, TimeUnit unit, Instant at) {}

  record Box<T>(T content) {}

  record Nest<T>(T content, Nest<int[]> inner) {}

  record Times(
      ZonedDateTime zoned,
      OffsetDateTime offset,
      Duration duration,
      JsonObject json,
      Optional<String> note) {}

  record Typed(@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Object content) {}

  static final class Bean {
    public String name;
    public List<Money> prices;
  }

  @Test
  void onlyDeeplyImmutableTypesAreShared() {
    assertThat(
            List.of(
                Codec.json(Long.class),
                Codec.json(Tree.class),
                Codec.json(new TypeReference<Box<Box<Money>>>() {})))
        .allMatch(Codec::isShared);
    assertThat(
            List.of(
                Codec.json(Bean.class),
                Codec.json(int[].class),
                Codec.json(Instant[].class),
                Codec.json(Box.class),
                Codec.json(Times.class),
                Codec.json(AtomicLong.class),
                Codec.json(new TypeReference<Nest<String>>() {}),
                Codec.json(new TypeReference<Box<List<String>>>() {})))
        .noneMatch(Codec::isShared);
  }

  @Test
  void zonesOffsetsAndVertxTypesComeBackEqual() {
    Times times =
        new Times(
            ZonedDateTime.parse("2030-03-31T03:00:00.000000001+02:00[Europe/Paris]"),
            OffsetDateTime.parse("2030-01-01T00:00:00-05:00"),
            Duration.ofNanos(1),
            JsonObject.of("a", JsonArray.of(1)),
            Optional.empty());

    assertThat(RoundTrip.of(Codec.json(Times.class), times)).isEqualTo(times);
  }

  @Property(seed = "1", tries = 200)
  void numbersAndTextComeBackEqual(
      @ForAll BigDecimal decimal, @ForAll Map<String, Long> map, @ForAll String text) {
    assertThat(RoundTrip.of(Codec.json(BigDecimal.class), decimal)).isEqualTo(decimal);
    assertThat(RoundTrip.of(Codec.json(new TypeReference<Map<String, Long>>() {}), map))
        .isEqualTo(map);
    assertThat(RoundTrip.of(Codec.string(), text)).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'name': 'a'}",
        "{'name': 'a', 'prices': [], 'brand': null}",
        "{'name': 'a', 'prices': [{'amount': '1'}]}",
        "{'name': 'a', 'prices': [{'amount': '1', 'currency': 'EUR', 'tax': 0}]}",
        "{'name': 'a', 'prices': []} trailing",
        "null"
      })
  void jsonWithOtherFieldsAtAnyDepthIsRefused(String json) {
    Codec<Bean> codec = Codec.json(Bean.class);

    for (Encoding.Kind kind : Encoding.Kind.values()) {
      Content stored = new Content(MediaTypes.JSON, sent(json).bytes(), Encoding.of(kind));
      assertThatThrownBy(() -> Codecs.decodeChecked(codec, stored))
          .isInstanceOf(RuntimeException.class);
    }
    assertThat(Codecs.decodeChecked(codec, sent("{ 'prices': [], 'name': 'a' }")).name)
        .isEqualTo("a");
  }

  record Computed(int price) {
    public int getDoubled() {
      return 2 * price;
    }
  }

  record Lines(List<Money> lines) {}

  @Test
  void recordsAreCheckedAlikeWhetherOrNotJacksonCanTell() {
    Codec<Computed> computed = Codec.json(Computed.class);
    Codec<Lines> lines = Codec.json(Lines.class);

    assertThat(Codecs.decodeChecked(computed, Codecs.encode(computed, new Computed(2))))
        .isEqualTo(new Computed(2));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codecs.decodeChecked(computed, sent("{'doubled':4}")));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codecs.decodeChecked(lines, sent("{'lines':[{'amount':'1'}]}")));
  }

  static class Animal {
    private int legs;

    int legs() {
      return legs;
    }
  }

  static final class Dog extends Animal {}

  @Test
  void valueComesBackWholeOrIsRefused() {
    Animal animal = new Animal();
    animal.legs = 4;
    JsonObject row = JsonObject.of("price", new BigDecimal("19.90"));
    Content partial = sent("{'cost': 40}");
    record Priced(int price) {}

    assertThat(RoundTrip.of(Codec.json(Animal.class), animal).legs()).isEqualTo(4);
    assertThat(RoundTrip.of(Codec.json(JsonObject.class), row).getDouble("price")).isEqualTo(19.9);
    assertThatThrownBy(() -> Codecs.encode(Codec.json(Animal.class), new Dog()))
        .hasMessageContaining("is a Dog, but would be read as an Animal");
    assertThatThrownBy(() -> Codecs.encode(Codec.json(Object.class), List.of(new Priced(1))))
        .hasMessageContaining("TypeReference");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codecs.adopt(Codec.json(Priced.class), partial));
  }

  @Test
  void storedDataNeverNamesAClass() {
    String list = "java.util.ArrayList";

    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Codecs.decode(Codec.json(Typed.class), sent("{'content': ['" + list + "', []]}")));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codecs.decode(Codec.json(Class.class), sent("'" + list + "'")));
  }

  @Test
  void textThatWouldNotComeBackTheSameIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> Codec.string().encode("\ud800"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.string().decode(Buffer.buffer(new byte[] {-1})));
    Content latin = new Content("text/plain; charset=ISO-8859-1", new byte[] {(byte) 0xe9});
    assertThat(Codecs.decode(Codec.string(), Codecs.adopt(Codec.string(), latin))).isEqualTo("é");
  }
}
