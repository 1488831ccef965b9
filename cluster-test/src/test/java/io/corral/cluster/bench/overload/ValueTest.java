package io.corral.cluster.bench.overload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.buffer.Buffer;
import org.junit.jupiter.api.Test;

/** The check of answers, without which an overload could not be seen to break one. */
class ValueTest {
  private final Buffer whole = Buffer.buffer(Value.bytes(Shelf.EDITED, "r1-7", 42));

  @Test
  void valueInPiecesGivesItsVersion() {
    assertThat(versionOf("r1-7", whole.slice(0, 5), whole.slice(5, 10_000))).isEqualTo(42);
  }

  @Test
  void anotherKeysValueIsWrong() {
    assertThatThrownBy(() -> versionOf("r1-8", whole)).hasMessageContaining("not its value");
  }

  @Test
  void valueThatIsCutOrRepeatsAPieceIsWrong() {
    Buffer middle = whole.slice(2000, 6000);

    assertThatThrownBy(() -> versionOf("r1-7", whole.slice(0, 9999)))
        .hasMessageContaining("not its value");
    assertThatThrownBy(() -> versionOf("r1-7", whole.slice(0, 2000), middle, middle))
        .hasMessageContaining("not its value");
  }

  private static int versionOf(String key, Buffer... pieces) {
    Value value = new Value(Shelf.EDITED, key);
    for (Buffer piece : pieces) {
      value.add(piece);
    }
    return value.version();
  }
}
