package io.corral.impl.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.testing.Client;
import java.util.HexFormat;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;

class EntryPathTest {

  @Provide
  Arbitrary<String> keys() {
    return Arbitraries.oneOf(
            Arbitraries.of("%", "%25", "%2F", "/", "+", " ", ".", "..", "?", "#", ";", "\n"),
            Arbitraries.integers()
                .between(0, Character.MAX_CODE_POINT)
                .filter(point -> Character.getType(point) != Character.SURROGATE)
                .map(Character::toString))
        .list()
        .ofMinSize(1)
        .ofMaxSize(256)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "1")
  void everyKeySurvivesBeingEncodedOnce(@ForAll("keys") String key) {
    assertThat(keyOf(Client.encode(key))).isEqualTo(key);
  }

  @Property(seed = "2")
  void everyByteMayBeEncodedInLowerCase(@ForAll("keys") String key) {
    assertThat(keyOf(HexFormat.of().withPrefix("%").formatHex(key.getBytes(UTF_8)))).isEqualTo(key);
  }

  @Property(seed = "3")
  void onlyPercentAndSlashNeedEncoding(@ForAll("keys") String key) {
    String bytes = new String(key.getBytes(UTF_8), ISO_8859_1);
    assertThat(keyOf(bytes.replace("%", "%25").replace("/", "%2F"))).isEqualTo(key);
  }

  @Property(seed = "4")
  void anySegmentIsAKeyOrABadRequest(
      @ForAll @Chars({'%', 'C', '3', 'A', '9', '-', '+', '/', 'é'}) String segment) {
    try {
      assertThat(keyOf(segment)).isNotEmpty().doesNotContain("\uFFFD");
    } catch (CorralException e) {
      assertThat(e.code()).isEqualTo(ErrorCode.BAD_REQUEST);
    }
  }

  private static String keyOf(String segment) {
    String path = Client.entry("product", segment);
    assertThat(path).matches(EntryPath.PATTERN);
    return EntryPath.parse(path).key();
  }
}
