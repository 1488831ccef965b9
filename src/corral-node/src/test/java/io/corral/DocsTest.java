package io.corral;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The docs' Java compiles, the README's example runs, and links lead somewhere. */
class DocsTest {
  private static final Pattern SNIPPET = Pattern.compile("(?s)```java\n(.*?)```");
  private static final Pattern LINK = Pattern.compile("]\\(([^)#:]+)[)#]");
  private static final Path TUTORIAL = Path.of("docs/tutorial.md");

  /** A link to a file of the example, a colon, and a block of its code. */
  private static final Pattern QUOTATION =
      Pattern.compile("(?s)(?:]\\(([^)]+)\\):\n\n)?```(?:java|js|sql|vcl)\n(.*?)```");

  /** What a snippet that is not a whole file may take for granted. */
  private static final String SURROUNDINGS =
      """
      import com.fasterxml.jackson.core.type.TypeReference;
      import io.corral.*;
      import io.corral.changes.*;
      import io.corral.outbox.*;
      import io.corral.edge.*;
      import io.corral.spi.*;
      import io.corral.web.*;
      import io.vertx.ext.web.Router;
      import io.vertx.core.*;
      import io.vertx.core.http.*;
      import io.vertx.core.eventbus.*;
      import io.vertx.core.json.*;
      import java.time.Duration;
      import java.util.*;

      class Shop {
        record Product(String id, String brand) {}
        interface Catalog { Future<Product> find(String id); Future<Void> save(Product product);
          Future<Void> delete(String id); Future<Boolean> isUnchanged(Product product); Future<List<String>> idsIn(String category);
          Future<Map<String, Product>> findAll(Set<String> ids); }
        interface Jdbc { Product find(String id) throws java.sql.SQLException; Map<String, Product> findAll(Set<String> ids) throws java.sql.SQLException;
          void save(List<Write<Product>> writes) throws java.sql.SQLException; }
        Jdbc jdbc;
        Vertx vertx; VerticleBase verticle; Corral corral; Catalog catalog, primary, replica;
        CorralCache<Product> products; Product product;
        void snippet() {
      """;

  @TempDir Path directory;

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "cluster-test/README.md")
                  .map(Path::of),
              docs.filter(page -> page.toString().endsWith(".md")))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void snippetsCompileAndLinksResolve(Path page) throws IOException {
    String text = Files.readString(page);
    for (String snippet : page.equals(TUTORIAL) ? List.<String>of() : snippets(text)) {
      compile(snippet.startsWith("import ") ? snippet : SURROUNDINGS + snippet + "}}");
    }
    assertThat(LINK.matcher(text).results().map(link -> page.resolveSibling(link.group(1))))
        .allMatch(Files::exists);
  }

  @Test
  void everyOptionOfACacheIsDescribed() throws IOException {
    assertThat(Files.readString(Path.of("docs/options.md")))
        .contains(new CacheOptions().toJson().stream().map(one -> "`" + one.getKey()).toList());
  }

  @Test
  void tutorialQuotesTheExampleAsItIs() throws IOException {
    var quotations = QUOTATION.matcher(Files.readString(TUTORIAL)).results().toList();
    assertThat(quotations).isNotEmpty();
    for (var quotation : quotations) {
      assertThat(quotation.group(1)).as("the link before " + quotation.group(2)).isNotNull();
      assertThat(Files.readString(TUTORIAL.resolveSibling(quotation.group(1))))
          .containsIgnoringWhitespaces(quotation.group(2));
    }
  }

  @Test
  void readmesExamplePrintsTheOldPriceAndThenTheNew() throws Exception {
    compile(snippets(Files.readString(Path.of("README.md"))).get(0));
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    String classpath = directory + File.pathSeparator + System.getProperty("java.class.path");

    Process shop =
        new ProcessBuilder(java.toString(), "-cp", classpath, "Shop")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertThat(shop.waitFor(1, TimeUnit.MINUTES)).as("it exits by itself").isTrue();
      assertThat(shop.inputReader(UTF_8).lines()).containsExactly("40", "35");
    } finally {
      shop.destroyForcibly();
    }
  }

  /** The starter's tests compile those that begin with an annotation of Spring's. */
  private static List<String> snippets(String text) {
    return SNIPPET
        .matcher(text)
        .results()
        .map(snippet -> snippet.group(1))
        .filter(code -> !code.startsWith("@Cache"))
        .toList();
  }

  private void compile(String source) throws IOException {
    Path file = Files.writeString(directory.resolve("Shop.java"), source);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", file.toString());
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }
}
