package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.corral.Codec;
import io.corral.impl.value.Content;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Scale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What clients with no codec make of stored bytes. */
class MediaTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          application/xml           | ISO-8859-1     | <?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>
          image/svg+xml             | windows-1252   | <?xml version='1.0' encoding = 'Windows-1252'?><a>€</a>
          text/xml                  | UTF-16         | <a>é</a>
          text/xml                  | x-UTF-16LE-BOM | <a>é</a>
          text/xml                  | UTF-16LE       | <?xml version="1.0" encoding="UTF-16"?><a>é</a>
          text/xml; charset=utf-8   | UTF-8          | <?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>
          text/html                 | ISO-8859-1     | <!doctype html><META charset=latin1>é
          text/html                 | KOI8-R         | <meta http-equiv="Content-Type" content="text/html; charset=koi8-r">я
          text/css                  | ISO-8859-1     | @charset "iso-8859-1"; /* é */
          text/html                 | UTF-8          | <!-- <meta charset="latin1"> --><meta charset="utf-16">é
          text/html                 | windows-1252   | <meta charset="iso-8859-1">€5 “x”
          application/rss+xml       | UTF-8          | <a><![CDATA[<meta charset="latin1">]]>é</a>
          text/xml                  | X-UTF-32LE-BOM | <a>é</a>
          text/plain; a="b;charset=l1"; charset=utf-8 | UTF-8 | é
          text/plain                | UTF-8          | <meta charset=latin1>é
          text/csv; Charset="l1"    | ISO-8859-1     | é
          """)
  void textIsReadInTheCharsetThatItOrItsTypeNames(String type, Charset charset, String text) {
    Content content = new Content(type, text.getBytes(charset));

    assertThat(MediaTypes.toJsonValue(content, JsonValues.FOR_BUS)).isEqualTo(text);
    assertThat(Codecs.decode(Codec.string(), content)).isEqualTo(text);
    assertThat(Codecs.decode(Codec.string(), Codecs.adopt(Codec.string(), content)))
        .isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "'; charset=iso-8859-1', ISO-8859-1, ''",
    "'; charset=us-ascii', UTF-8, ''",
    "'', UTF-16, ''",
    "'', UTF-8, '\ufeff'"
  })
  void jsonIsReadInItsCharset(String parameter, Charset charset, String mark) {
    Content content = new Content(MediaTypes.JSON + parameter, (mark + "\"é\"").getBytes(charset));
    Codec<String> codec = Codec.json(String.class);

    assertThat(MediaTypes.toJsonValue(content, JsonValues.FOR_TEXT)).isEqualTo("é");
    assertThat(Codecs.decode(codec, Codecs.adopt(codec, content))).isEqualTo("é");
  }

  @Property(seed = "1", tries = 500)
  void noNumberLosesADigit(@ForAll @Scale(12) BigDecimal decimal, @ForAll long bits) {
    double any = Double.longBitsToDouble(bits & ~(1L << 52));

    assertThat(Json.encode(JsonValues.FOR_TEXT.parse(bytes(decimal))))
        .isEqualTo(decimal.toString());
    assertThat(new BigDecimal(acrossTheBus(decimal).toString())).isEqualByComparingTo(decimal);
    assertThat(acrossTheBus(any)).isEqualTo(any);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "{", "[1,", "{} {}", "{\"a\"}"})
  void whatIsNotJsonIsRefused(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> JsonValues.FOR_BUS.parse(bytes(text)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          application/json | { "a": [1, -0.0, 19.90, 123456789012345678901234567890], "b": {} }
          application/json | /* a comment */ [true, null, "é\\n\\u0001😀", [[]]]
          application/problem+json | "only a string"
          application/json | 12
          application/json | null
          text/plain | a "quoted" \\ é 😀 </script>
          text/plain; charset=ISO-8859-1 | é
          image/png | ÿþ???>>>
          application/octet-stream | a
          application/octet-stream | ''
          """)
  void valueIsWrittenAsItsTreeWouldBe(String type, String text) {
    Content content = new Content(type, bytes(text));
    ByteArrayOutputStream written = new ByteArrayOutputStream();

    MediaTypes.writeJsonValue(content, written);

    Object tree = MediaTypes.toJsonValue(content, JsonValues.FOR_TEXT);
    assertThat("[" + written.toString(StandardCharsets.UTF_8) + "]")
        .isEqualTo(new JsonArray().add(tree).toBuffer().toString());
  }

  private static Object acrossTheBus(Number number) {
    return Json.decodeValue(Json.encode(JsonValues.FOR_BUS.parse(bytes(number))));
  }

  private static byte[] bytes(Object text) {
    return text.toString().getBytes(UTF_8);
  }
}
