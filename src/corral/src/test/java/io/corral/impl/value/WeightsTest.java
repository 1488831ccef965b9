package io.corral.impl.value;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WeightsTest {
  @ParameterizedTest
  @CsvSource({"cafe, 4", "café, 4", "cafÿ, 4", "cafĀ, 8", "€100, 8", "ab😀, 8"})
  void oneCharacterBeyondLatin1DoublesAText(String text, long bytes) {
    assertThat(Weights.ofText(text) - Weights.ofText("")).isEqualTo(bytes);
  }
}
