package io.corral.cluster.workload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TraceTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "get a\nget É/1\n",
        "get a\r\nget É/1",
        "\uFEFFget a\nget É/1\n",
        "\nget a\n \t\nget É/1\n\n",
        "GET a\nGet É/1\n",
        "  get\ta \nget   É/1\n"
      })
  void readsTheSameKeysHoweverTheFileWasSaved(String text) throws IOException {
    assertThat(read(text.getBytes(UTF_8))).containsExactly("a", "É/1");
    assertThat(read(gzip(text))).containsExactly("a", "É/1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"set a", "get", "get a b", "a"})
  void badLineIsNamedByItsNumber(String line) {
    assertRefused(("get a\n\n" + line).getBytes(UTF_8), "line 3 is \"" + line + "\"");
  }

  @Test
  void keyInAnotherEncodingIsRefusedRatherThanMisread() {
    assertRefused("get café".getBytes(ISO_8859_1), "UTF-8");
  }

  @Test
  void keyMayBeAsLongAsCorralAllowsAndNoLonger() throws IOException {
    assertThat(read(("get " + "é".repeat(512)).getBytes(UTF_8))).hasSize(1);
    assertRefused(("get x" + "é".repeat(512)).getBytes(UTF_8), "line 1 has a key of 1025 bytes");
  }

  @Test
  void emptyOrTruncatedFileIsRefused() throws IOException {
    assertRefused(new byte[0], "has no reads");
    assertRefused(Arrays.copyOf(gzip("get a\nget b\n"), 15), "cannot read");
  }

  private void assertRefused(byte[] content, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(content))
        .withMessageContaining(message);
  }

  private List<String> read(byte[] content) throws IOException {
    return Trace.read(Files.write(directory.resolve("trace"), content));
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream zip = new GZIPOutputStream(bytes)) {
      zip.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
