package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Codec;
import io.corral.impl.value.Content;
import io.corral.testing.Anatomy;
import java.util.function.Supplier;

/** A value's way through a codec, as a load and then a read take it. */
final class RoundTrip {
  private RoundTrip() {}

  static <V> V of(Codec<V> codec, V value) {
    return Codecs.decodeChecked(codec, Codecs.encode(codec, value));
  }

  /** As a value of its own class. */
  static <V> V of(V value) {
    return of(codecOf(value), value);
  }

  static <V> void assertSame(V value) {
    assertSame(codecOf(value), value);
  }

  static <V> void assertSame(Codec<V> codec, V value) {
    String before = Anatomy.of(value);
    Content content = Codecs.encode(codec, value);

    assertThat(Anatomy.of(Codecs.decodeChecked(codec, content))).isEqualTo(before);
    assertThat(Anatomy.of(Codecs.decode(codec, content))).isEqualTo(before);
    new Hits<>(codec, content).assertLikeDecoding();
    assertStoredAsWithoutASnapshot(codec, () -> Codecs.decode(codec, content));
  }

  /** Each way gets a value of its own, which its getters may change. */
  static <V> void assertStoredAsWithoutASnapshot(Codec<V> codec, Supplier<V> values) {
    if (codec instanceof JsonCodec<V> json) {
      Content with = json.toContent(values.get()).content();
      Content without = json.withoutSnapshot(values.get()).content();

      assertThat(textOf(with)).isEqualTo(textOf(without));
      assertThat(with.encoding().kind()).isEqualTo(without.encoding().kind());
      assertThat(with.encoding().detail()).isEqualTo(without.encoding().detail());
    }
  }

  /** Clients see a map's key by its {@code toString}, which may end in its identity. */
  private static String textOf(Content content) {
    return new String(content.bytes(), UTF_8).replaceAll("@\\p{XDigit}+", "@");
  }

  /** What bus and HTTP clients get, with single quotes. */
  static String shown(Object value) {
    return new String(Codecs.encode(codecOf(value), value).bytes(), UTF_8).replace('"', '\'');
  }

  /** What an origin sends, given with single quotes. */
  static Content sent(String json) {
    return new Content(MediaTypes.JSON, json.replace('\'', '"').getBytes(UTF_8));
  }

  static <V> V adopted(Class<V> type, String json) {
    Codec<V> codec = Codec.json(type);
    return Codecs.decodeChecked(codec, Codecs.adopt(codec, sent(json)));
  }

  static <V> Codec<V> codecOf(V value) {
    return Codecs.json(value.getClass());
  }
}
