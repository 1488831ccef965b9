package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Client.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** How the page's files are served. What they do is tested in a browser, in cluster-test. */
class StatusPageTest {
  private static final Path FILES =
      Path.of("src/corral-web/src/main/resources/io/corral/impl/web/page");

  @AutoClose
  private static final TestNode NODE = TestNode.listen("http: {port: 0, token: hunter2}");

  @Test
  void everyFileIsServedAsItIsWithoutATokenAndBeforeTheNodeIsReady() throws IOException {
    try (Stream<Path> files = Files.list(FILES)) {
      assertThat(files)
          .isNotEmpty()
          .allSatisfy(
              file -> {
                String name = file.getFileName().toString();
                Reply reply = NODE.client().get(name.equals("index.html") ? "/" : "/page/" + name);
                assertThat(reply.status()).as(name).isEqualTo(200);
                assertThat(reply.body()).isEqualTo(Files.readString(file));
                assertThat(reply.header("Content-Security-Policy"))
                    .contains("default-src 'none'", "frame-ancestors 'none'")
                    .doesNotContain("unsafe");
              });
    }
  }

  @Test
  void nothingElseIsServedWithThem() {
    assertThat(
            Stream.of(
                "/page/",
                "//",
                "/page/../Main.class",
                "/page/%2E%2E/Main.class",
                "/page/mainXjs",
                "/page/main.js/"))
        .allSatisfy(path -> NODE.client().get(path).problem(401, "UNAUTHORIZED"));
    NODE.client().post("/", "{}").problem(405, "METHOD_NOT_ALLOWED");
  }
}
