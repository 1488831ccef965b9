package io.corral.cluster.catalog;

import static io.corral.cluster.browser.Browser.ENTER;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.browser.Browser;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a shopper and an editor do, in Chromium. Each test has products of its own. */
abstract class Browsing {
  /** The place of the tests that stop the database, and so the change stream. */
  static final int OUTAGE = Integer.MAX_VALUE;

  private static final String PRICE = "input[name=price]";
  private static final String NOTE = "[role=status]";

  private final Stack stack;
  private final Visitors visitors;
  private final Browser browser;

  Browsing(Drill drill, Browser browser) {
    this.stack = drill.stack;
    this.visitors = drill.visitors;
    this.browser = browser;
  }

  @Test
  void backAndForwardShowTheNewPrice() {
    open("/categories/301");
    follow("a[href='/products/15001']");
    follow("a[href^='/admin?']");
    save("11.11");
    awaitInVarnish("11.11", "/products/15001", "/categories/301");

    travel(-2);
    browser.awaitText("main", "$11.11");
    travel(-1);
    browser.awaitText("main", "$11.11");

    sql("UPDATE products SET price = 22.22 WHERE id = 15001;");
    awaitInVarnish("22.22", "/products/15001");
    travel(1);
    browser.awaitText("main", "$22.22");
    travel(1);
    browser.awaitText("body", "costs $22.22");
  }

  @Test
  void backShowsTheNewPriceOfAPageThatOnlyTheHttpCacheHas() {
    open("/products/15002");
    // Chromium keeps the last six pages in memory.
    IntStream.rangeClosed(1, 8).forEach(page -> open("/admin?id=" + page));
    sql("UPDATE products SET price = 33.33 WHERE id = 15002;");
    awaitInVarnish("33.33", "/products/15002");

    travel(-8);

    browser.awaitText("main", "$33.33");
  }

  @Test
  void reloadAfterASaveLeavesALaterEditAlone() {
    open("/admin?id=15101");
    save("5");
    assertThat(browser.text("body")).contains("costs $5.00", "Saved.");
    sql("UPDATE products SET price = 6 WHERE id = 15101;");

    browser.reload();

    assertThat(browser.text("body")).contains("costs $6.00").doesNotContain("aved");
    assertThat(priceOf(15101)).isEqualTo("6.00");
  }

  @Test
  void formThatIsOlderThanAnEditIsRefusedAndAReloadDoesNotSendItAgain() {
    open("/admin?id=15102");
    sql("UPDATE products SET price = 6 WHERE id = 15102;");

    save("5");
    assertThat(browser.text("body")).contains("costs $6.00", "Not saved");
    browser.reload();

    assertThat(browser.text(NOTE)).isEmpty();
    assertThat(priceOf(15102)).isEqualTo("6.00");
  }

  @Test
  void adminPageFindsAProductShowsItsNameAndPriceAndForgivesSpaces() {
    open("/admin");
    enter("input[name=id]", " 15103 ");
    assertThat(browser.text("body"))
        .contains(sql("SELECT name || ' costs $' || price FROM products WHERE id = 15103;"));

    for (String typed : List.of("1.50 ", " 2.50", "\u00a0$3.50\u00a0")) {
      save(typed);
      assertThat(priceOf(15103)).isEqualTo(typed.replaceAll("[^0-9.]", ""));
    }
    save("4 50");
    assertThat(browser.text("body")).contains("The price is \"4 50\"", "costs $3.50");
  }

  @Test
  @Order(OUTAGE)
  void categoryThatWasBuiltFromAStaleCardOutlastsTheDatabaseAndAnUncachedPageApologises() {
    awaitInVarnish("15201", "/products/15201");
    Buffer expiry = Buffer.buffer("{\"keys\": {\"card\": [\"15201\"]}, \"soft\": true}");
    Wait.result(stack.nodes.get(0).http.send(HttpMethod.POST, "/corral/v1/invalidations", expiry));
    assertThat(visitors.get("/categories/305").header("Cache-Status")).contains("ttl=-");

    stack.postgres.stop();
    try {
      open("/categories/305");
      assertThat(count("article")).isEqualTo(50);
      for (String path : List.of("/categories/306", "/products/15251", "/admin?id=15251")) {
        open(path);
        assertIsAPageOfTheShop("Something went wrong");
      }
    } finally {
      stack.postgres.start();
      stack.awaitStream();
    }
  }

  @Test
  @Order(OUTAGE)
  void saveThatAFrozenDatabaseDoesNotAnswerIsNeverApplied() {
    String before = priceOf(15301);
    open("/admin?id=15301");
    String updates = updates();

    stack.postgres.freeze();
    try {
      save("1");
    } finally {
      stack.postgres.thaw();
    }

    assertIsAPageOfTheShop("Not saved");
    Wait.until("the update has run after all", () -> !updates().equals(updates));
    assertThat(settledPriceOf(15301)).isEqualTo(before);
  }

  @Test
  void saveThatWaitsForALockIsNeverApplied() {
    String before = priceOf(15303);
    open("/admin?id=15303");

    try (Psql other = stack.postgres.psql()) {
      other.run("BEGIN; SELECT FROM products WHERE id = 15303 FOR UPDATE;");
      save("1");
      other.run("COMMIT;");
    }

    assertIsAPageOfTheShop("Not saved");
    assertThat(settledPriceOf(15303)).isEqualTo(before);
  }

  @Test
  void saveWhoseCommitIsNotAnsweredClaimsNeitherOutcome() {
    sql(
        """
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
          'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER stall AFTER UPDATE ON products INITIALLY DEFERRED
          FOR EACH ROW WHEN (NEW.id = 15304) EXECUTE FUNCTION stall();
        """);
    open("/admin?id=15304");

    try (Psql other = stack.postgres.psql()) {
      other.run("SELECT pg_advisory_lock(1);");
      save("1");
    }

    assertIsAPageOfTheShop("Perhaps saved");
  }

  @ParameterizedTest
  @CsvSource({
    "/products/99998, 404, No such product",
    "/categories/9999, 404, No such category",
    "/categories/1/2, 404, No such page",
    "/products/042, 404, No such page",
    "/products/lamp, 404, No such page",
    "/assets/0-shop.css, 404, No such page",
    "/nothing/here, 404, No such page",
    "/metrics, 404, No such page",
    "/me/viewed/1, 404, No such page",
    "/admin?id=777777, 404, Edit a price",
    "/admin?id=%3Cb%3E, 400, Edit a price",
    "/admin?id=%zz, 400, Not understood"
  })
  void errorIsAPageOfTheShop(String path, int status, String title) {
    open(path);

    assertIsAPageOfTheShop(title);
    assertThat(number("performance.getEntriesByType('navigation')[0].responseStatus"))
        .isEqualTo(status);
  }

  @Test
  void addressThatIsTooLongForANodeGetsAPageOfTheShopToo() {
    for (String path : List.of("/products/", "/admin?id=")) {
      errorIsAPageOfTheShop(path + "1".repeat(5000), 404, "No such page");
    }
  }

  @Test
  void productIsNotInItsOwnRecentlyViewed() {
    open("/products/15401");
    Wait.until("the view is noted", () -> sql("SELECT ids FROM viewed;").contains("{15401"));
    open("/products/15402");
    browser.awaitText("aside", " 15401 ");

    browser.reload();
    assertThat(browser.awaitText("aside", " 15401 ")).doesNotContain("15402");
    open("/products/15401");
    assertThat(browser.awaitText("aside", " 15402 ")).doesNotContain("15401");
  }

  @Test
  void everyProductOfALargeCategoryIsOnOneOfItsPagesAsProductsComeAndGo() {
    sql(
        """
        INSERT INTO categories VALUES (901, 'Large');
        INSERT INTO products SELECT n, 'Hook', 1, 1, 901 FROM generate_series(91001, 91200) n;
        """);
    stack.awaitStream();
    assertThat(leafThrough()).isEqualTo(ids(91_200, 200));
    assertThat(visitors.get("/categories/901/3").status()).isEqualTo(404);

    sql("INSERT INTO products VALUES (91201, 'Hook', 1, 1, 901);");
    Wait.until("a third page appears", () -> leafThrough().equals(ids(91_201, 201)));
    follow("a[rel=prev]");
    assertThat(browser.text("h1")).isEqualTo("Large, page 2");

    sql("DELETE FROM products WHERE id = 91201;");
    Wait.until("it goes again", () -> leafThrough().equals(ids(91_200, 200)));
  }

  @Test
  void headIsAnsweredAsGetIsByVarnishAndByANode() {
    for (String base : List.of(stack.url(""), stack.nodes.get(0).http.url(""))) {
      browser.open(base + "/admin");
      for (String path : List.of("/", "/products/15501", "/categories/311", "/admin?id=1", "/no")) {
        String script =
            """
            return fetch(arguments[0], {method: arguments[1], cache: "no-store"})
                .then(got => got.status + " " + got.headers.get("Content-Type"))
            """;
        assertThat(browser.run(script, path, "HEAD").getString("value"))
            .isEqualTo((path.equals("/no") ? 404 : 200) + " text/html; charset=utf-8");
      }
    }
  }

  private void assertIsAPageOfTheShop(String title) {
    assertThat(browser.text("h1")).isEqualTo(title);
    assertThat(browser.text("nav")).isEqualTo("Catalog Admin");
    assertThat(number("document.styleSheets[0].cssRules.length")).isPositive();
  }

  private List<String> leafThrough() {
    List<String> found = new ArrayList<>();
    for (open("/categories/901"); ; follow("a[rel=next]")) {
      browser
          .run("return [...document.querySelectorAll('[data-price]')].map(b => b.dataset.price)")
          .getJsonArray("value")
          .forEach(id -> found.add((String) id));
      if (count("a[rel=next]") == 0) {
        return found;
      }
    }
  }

  private static List<String> ids(int highest, int count) {
    return IntStream.range(0, count).mapToObj(i -> "" + (highest - i)).toList();
  }

  private void open(String path) {
    browser.open(stack.url(path));
  }

  private void follow(String link) {
    leave(() -> browser.click(link));
  }

  private void save(String price) {
    enter(PRICE, price);
  }

  private void enter(String field, String text) {
    leave(() -> browser.type(field, text + ENTER));
  }

  /** Through the history, as the Back and Forward buttons do, to a page that is loaded again. */
  private void travel(int steps) {
    leave(() -> browser.run("setTimeout(() => history.go(arguments[0]))", steps));
  }

  /** Returns once the action has led to a new page. */
  private void leave(Runnable action) {
    browser.run("window.left = true");
    action.run();
    Wait.until(
        "another page has loaded",
        () -> number("!window.left && document.readyState == 'complete' ? 1 : 0") == 1);
  }

  private int count(String selector) {
    return number("document.querySelectorAll('" + selector + "').length");
  }

  private int number(String expression) {
    return browser.run("return " + expression).getInteger("value");
  }

  private void awaitInVarnish(String text, String... paths) {
    for (String path : paths) {
      Wait.until(path + " shows " + text, () -> visitors.get(path).body().contains(text));
    }
  }

  /** Waits for the end of a transaction that has updated or locked the row. */
  private String settledPriceOf(int id) {
    return sql("SELECT price FROM products WHERE id = " + id + " FOR UPDATE;");
  }

  private String updates() {
    return sql("SELECT sum(calls) FROM pg_stat_statements WHERE query LIKE '%SET price = $2%';");
  }

  private String priceOf(int id) {
    return sql("SELECT price FROM products WHERE id = " + id + ";");
  }

  private String sql(String statements) {
    try (Psql psql = stack.postgres.psql()) {
      return psql.run(statements);
    }
  }
}
