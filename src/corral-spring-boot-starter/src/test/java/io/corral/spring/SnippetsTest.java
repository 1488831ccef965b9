package io.corral.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The docs' annotated methods compile. */
class SnippetsTest {
  private static final Pattern SNIPPET = Pattern.compile("(?s)```java\n(@Cache.*?)```");
  private static final String SURROUNDINGS =
      """
      import io.corral.*;
      import io.corral.spring.*;
      import org.springframework.cache.annotation.*;
      import org.springframework.transaction.annotation.*;

      class Products {
        record Product(long id, String brand) {}
        interface Repository { Product find(long id); void save(Product product); }
        Repository repository; CorralCacheManager caches;
      """;

  @ParameterizedTest
  @ValueSource(strings = {"README.md", "docs/spring.md"})
  void compile(String page, @TempDir Path directory) throws IOException {
    List<String> snippets =
        SNIPPET
            .matcher(Files.readString(Path.of(page)))
            .results()
            .map(one -> one.group(1))
            .toList();

    assertThat(snippets).isNotEmpty();
    for (String snippet : snippets) {
      Path file =
          Files.writeString(directory.resolve("Products.java"), SURROUNDINGS + snippet + "}");
      ByteArrayOutputStream errors = new ByteArrayOutputStream();
      int status =
          ToolProvider.getSystemJavaCompiler()
              .run(null, null, errors, "-proc:none", file.toString());
      assertThat(status).as(errors.toString(UTF_8)).isZero();
    }
  }
}
