package io.corral.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The simulation can fail: without any one safeguard, it finds the promise broken. */
@Tag("slow")
class SafeguardsTest {
  private static final Properties CAUGHT_BY = new Properties();

  @BeforeAll
  static void readWhatCaughtEachLastTime() throws IOException {
    try (InputStream file = SafeguardsTest.class.getResourceAsStream("caught-by.properties")) {
      CAUGHT_BY.load(file);
    }
  }

  @ParameterizedTest
  @EnumSource
  void removingItIsCaught(Safeguard safeguard, @TempDir Path scratch) throws Exception {
    String likely = CAUGHT_BY.getProperty(safeguard.name(), "");

    Mutant.Catch caught = safeguard.mutant().hunt(likely, scratch).orElseThrow();

    assertThat(caught.failure()).startsWith(safeguard.promise + ": ");
    if (!caught.by().equals(likely)) {
      System.out.printf("For caught-by.properties: %s=%s%n", safeguard, caught.by());
    }
  }
}
