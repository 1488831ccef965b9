package io.corral.node;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFileTest {
  @TempDir Path directory;

  @Test
  void lineEndsAByteOrderMarkBlankLinesAndRepeatsMakeNoDifference() throws IOException {
    String text = "42\r\n\r\n \t\ncafé au lait\r42\n#1";

    assertThat(read(("\uFEFF" + text).getBytes(UTF_8))).containsExactly("42", "café au lait", "#1");
    assertThat(read(text.getBytes(UTF_16))).containsExactly("42", "café au lait", "#1");
  }

  @Test
  void aBadKeyIsRefusedWithItsLine() {
    for (String bad : List.of("k".repeat(1025), "42 ", " 42", "42\tshoe", "\uFEFF42")) {
      assertThatThrownBy(() -> read(("1\n\n" + bad).getBytes(UTF_8)))
          .hasMessageContaining("keys.txt: line 3: key \"");
    }
  }

  @Test
  void aFileWithoutKeysOrInAnotherEncodingIsRefused() {
    assertThatThrownBy(() -> read("\n".getBytes(UTF_8))).hasMessageContaining("no keys");
    assertThatThrownBy(() -> read("café\n".getBytes(ISO_8859_1))).hasMessageContaining("not UTF-8");
  }

  private List<String> read(byte[] bytes) throws IOException {
    return KeyFile.read(Files.write(directory.resolve("keys.txt"), bytes));
  }
}
