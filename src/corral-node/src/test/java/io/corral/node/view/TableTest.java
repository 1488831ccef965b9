package io.corral.node.view;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TableTest {
  @Test
  void aTableAlignsItsColumnsAndDropsEmptyOnes() {
    assertThat(new Table("A", "B", "C").row("long", "", "x\ny").row("s").lines())
        .containsExactly("A     C", "long  x\\u000ay", "s");
  }
}
