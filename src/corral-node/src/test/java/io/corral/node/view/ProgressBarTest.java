package io.corral.node.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
  @Test
  void aTerminalGetsOneLineThatIsRedrawn() {
    assertThat(countTo(2, true))
        .isEqualToNormalizingNewlines(
            "\r[###############...............]  50% 1 of 2"
                + "\r[##############################] 100% 2 of 2\n");
  }

  @Test
  void aLogGetsALineForEachTenth() {
    assertThat(countTo(1000, false).lines())
        .hasSize(10)
        .startsWith(" 10% 100 of 1,000")
        .endsWith("100% 1,000 of 1,000");
  }

  private static String countTo(int total, boolean terminal) {
    StringWriter out = new StringWriter();
    try (ProgressBar bar = new ProgressBar(new PrintWriter(out), terminal, total)) {
      IntStream.rangeClosed(1, total).forEach(bar::show);
    }
    return out.toString();
  }
}
