package io.corral.impl.findings;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.Json;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShownTest {
  private static final String UNSEEN = "[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]";

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of(
            "a",
            "é",
            "😀",
            " ",
            "\"",
            "\\",
            "u001b",
            "\n",
            "\t",
            "\u001b",
            "\u007f",
            "\u009b",
            "\u202e",
            "\u2028",
            "\udb40\udc01")
        .list()
        .ofMinSize(1)
        .ofMaxSize(8)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "1")
  void aNameIsSafeAndCanBeReadBack(@ForAll("texts") String name) {
    String shown = Shown.name(name);

    assertThat(shown).doesNotContainPattern(UNSEEN);
    assertThat(shown.startsWith("\"") ? Json.decodeValue(shown) : shown).isEqualTo(name);
  }

  @Property(seed = "1")
  void escapedJsonMeansTheSame(@ForAll("texts") String text) {
    String shown = Shown.line(Json.encode(text));

    assertThat(shown).doesNotContainPattern(UNSEEN);
    assertThat(Json.decodeValue(shown)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"-3, 0ms", "999, 999ms", "1500, 1.5s", "61000, 1m1s", "90060000, 25h1m"})
  void aTimeHasUnitsThatFitIt(long millis, String shown) {
    assertThat(Shown.time(millis)).isEqualTo(shown);
  }
}
