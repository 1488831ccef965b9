package io.corral.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.browser.Browser;
import io.corral.cluster.workload.SkewedKeys;
import io.corral.testing.Processes;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** {@code examples/catalog} behind Varnish. Compile it first, as {@code scripts/test} does. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class CatalogTest {
  private final Processes processes = new Processes("catalog");
  private final Vertx vertx = Vertx.vertx();
  private Drill drill;
  private Visitors visitors;
  private Browser browser;
  private Tutorial tutorial;
  private String origin;

  @BeforeAll
  void open(@TempDir Path directory) throws IOException {
    drill = new Drill(vertx, processes);
    visitors = drill.visitors;
    browser = new Browser(vertx, processes);
    tutorial = new Tutorial(drill.stack, directory);
    origin = drill.stack.url("");
  }

  @AfterAll
  void close() {
    try (processes) {
      browser.close();
    }
    Wait.result(vertx.close());
  }

  /** The tests that follow run during the audit's grace, while {@code stock} is not mapped. */
  @Test
  @Order(1)
  void tutorialsCommandsPrintWhatItShows() throws Exception {
    tutorial.followUntilTheAuditWaits();
  }

  @Nested
  @Order(1)
  @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
  class InChromium extends Browsing {
    InChromium() {
      super(drill, browser);
    }

    /** Before any outage, which would expire the card that the audit is to find. */
    @Test
    @Order(OUTAGE - 1)
    void tutorialsAuditFindsTheMissingMappingAndPuttingItBackMendsIt() throws Exception {
      tutorial.followToTheEnd();

      drill.stack.awaitStream();
      awaitKept("/products/7000", page -> page.body().contains(">9 in stock"));
      sql("UPDATE stock SET units = 3 WHERE product_id = 7000;");
      changed("/products/7000", page -> page.body().contains(">3 in stock"));
    }
  }

  /** These leave nodes dead. */
  @Nested
  @Order(2)
  @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
  class Faults {
    /**
     * The limit is short of the third purge and of any ttl. The 2 s are for scripts/drill to judge.
     */
    @Test
    @Order(1)
    void editsReachVisitorsAndChromiumAndFaultsCostThemNothing() {
      Drill.Plan brief = new Drill.Plan(4, Duration.ofSeconds(9), Duration.ZERO, 30);

      assertThat(drill.run(browser, brief, SkewedKeys.generate(10_000, 1_000))).isEmpty();
    }

    @Test
    @Order(2)
    void withNoNodeLeftVarnishApologisesForTheShop() {
      drill.stack.nodes.forEach(node -> node.process.kill());

      browser.open(origin + "/products/15601");

      assertThat(browser.text("body")).startsWith("Catalog Something went wrong");
      Page page = visitors.get("/products/15601");
      assertThat(page.status()).isEqualTo(503);
      assertThat(page.header("Cache-Control")).isEqualTo("private, no-store");
    }
  }

  @Test
  void productThatIsCreatedMovedAndDeletedComesAndGoesOnItsPages() {
    String link = "href=\"/products/90000\"";
    awaitKept("/products/90000", page -> page.status() == 404);
    awaitKept("/categories/231", page -> page.status() == 200);
    awaitKept("/categories/900", page -> page.status() == 404);

    sql("INSERT INTO products VALUES (90000, '<i>\"&', 1, 231, 231);");
    assertThat(changed("/products/90000", page -> page.status() == 200))
        .contains("&lt;i&gt;&quot;&amp;")
        .doesNotContain("<i>");
    changed("/categories/231", page -> page.body().contains(link));

    sql("INSERT INTO categories VALUES (900, 'New');");
    changed("/categories/900", page -> page.status() == 200);
    sql("UPDATE products SET category_id = 900 WHERE id = 90000;");
    changed("/categories/900", page -> page.body().contains(link));
    changed("/categories/231", page -> !page.body().contains(link));

    sql("UPDATE categories SET name = 'Renamed' WHERE id = 900;");
    changed("/products/90000", page -> page.body().contains(">Renamed<"));

    sql("DELETE FROM products WHERE id = 90000;");
    changed("/products/90000", page -> page.status() == 404);
    changed("/categories/900", page -> !page.body().contains(link));
  }

  @Test
  void listIsItsShoppersAloneAndReachesTheDatabaseWhileCardsStayShared() {
    String cookie =
        visitors
            .post("/me/viewed/7", Map.of("Origin", origin), "")
            .header("Set-Cookie")
            .split(";", -1)[0];
    Page mine = visitors.post("/me/viewed/8", Map.of("Origin", origin, "Cookie", cookie), "");

    assertThat(mine.body()).contains("/products/7\"");
    assertThat(mine.header("Cache-Control")).isEqualTo("private, no-store");
    assertThat(visitors.post("/me/viewed/8", Map.of("Origin", origin), "").body()).isEmpty();
    Wait.until("the list is saved", () -> sql("SELECT ids FROM viewed;").contains("{8,7}"));
    for (String path : new String[] {"/products/8", "/categories/2"}) {
      Wait.until(
          path + " is shared",
          () ->
              Wait.result(visitors.send(HttpMethod.GET, path, Map.of("Cookie", cookie), ""))
                  .fromVarnish());
    }
  }

  @Test
  void adminPageIsNotKeptAndRefusesOtherSitesAndBadInput() {
    String price = sql("SELECT price FROM products WHERE id = 9;");
    Map<String, String> ours = Map.of("Origin", origin);

    assertThat(visitors.get("/admin").header("Cache-Control")).isEqualTo("private, no-store");
    assertThat(visitors.post("/admin", Map.of(), "id=9&price=1").status()).isEqualTo(403);
    assertThat(
            visitors.post("/admin", Map.of("Origin", "http://other.test"), "id=9&price=1").status())
        .isEqualTo(403);
    assertThat(
            visitors
                .post(
                    "/admin",
                    Map.of("Origin", "http://other.test", "Host", "other.test"),
                    "id=9&price=1")
                .status())
        .isEqualTo(403);
    assertThat(visitors.post("/admin", ours, "id=9&price=%3Cb%3E").body())
        .contains("The price is &quot;&lt;b&gt;&quot;");
    assertThat(visitors.post("/admin", ours, "id=777777&price=1").status()).isEqualTo(404);
    Page tooLong = visitors.post("/admin", ours, "id=9&price=" + "1".repeat(2000));
    assertThat(tooLong.status()).isEqualTo(413);
    assertThat(tooLong.body()).contains("<nav>");
    assertThat(sql("SELECT price FROM products WHERE id = 9;")).isEqualTo(price);
    assertThat(visitors.post("/reload", ours, "").status()).isEqualTo(404);
    assertThat(visitors.get("/metrics").status()).isEqualTo(404);
    assertThat(visitors.get("/corral/v1/status").status()).isEqualTo(404);
  }

  @Test
  void mistypedMappingsAreRefusedByNameAndTheStreamGoesOn() throws IOException {
    String right = Files.readString(drill.stack.mappings);
    Files.writeString(drill.stack.mappings, right.replace("caches", "cashes"));
    try {
      for (Stack.Node node : drill.stack.nodes) {
        assertThat(node.visitors.post("/reload", Map.of(), "").body()).contains("cashes");
      }
      Wait.result(drill.stack.nodes.get(0).barrier());
    } finally {
      Files.writeString(drill.stack.mappings, right);
    }
  }

  @Test
  void assetIsImmutable() {
    String asset =
        visitors.get("/").body().replaceAll("(?s).*stylesheet\" href=\"([^\"]+).*", "$1");

    assertThat(visitors.get(asset).header("Cache-Control")).matches("max-age=\\d{8}, .*immutable");
    assertThat(visitors.get("/assets/0-shop.css").status()).isEqualTo(404);
  }

  /** Asks a node, straight after a barrier, so that no expiry can pass for an invalidation. */
  private String changed(String path, Predicate<Page> isNew) {
    Stack.Node node = drill.stack.nodes.get(0);
    Wait.result(node.barrier());
    assertThat(node.visitors.get(path)).matches(isNew);
    awaitKept(path, isNew);
    return visitors.get(path).body();
  }

  private void awaitKept(String path, Predicate<Page> expected) {
    Wait.until(
        "Varnish keeps " + path, () -> expected.and(Page::fromVarnish).test(visitors.get(path)));
  }

  private String sql(String statement) {
    try (Psql psql = drill.stack.postgres.psql()) {
      return psql.run(statement);
    }
  }
}
