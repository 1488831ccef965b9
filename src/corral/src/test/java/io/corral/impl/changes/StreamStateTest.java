package io.corral.impl.changes;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class StreamStateTest {
  @Property(tries = 200, seed = "31")
  void reportComesBackFromItsText(
      @ForAll long number, @ForAll long time, @ForAll long[] scopes, @ForAll String checkpoint) {
    StreamState report =
        new StreamState("s", number, ~number, time, 5, scopes, new long[0], checkpoint);

    assertThat(StreamState.parse("s", report.text())).usingRecursiveComparison().isEqualTo(report);
    assertThat(StreamState.parse("s", "2" + report.text().substring(1))).isNull();
  }
}
