package io.corral.changes;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralListener;
import io.corral.Invalidation;
import io.corral.KeyType;
import io.corral.testing.Await;
import io.corral.testing.Status;
import io.vertx.core.Future;
import io.vertx.pgclient.PgConnection;
import java.time.LocalDate;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What each kind of change invalidates, and what it leaves. */
@Tag("slow")
class RowsTest extends OnAStream {
  record Line(UUID order, String sku, LocalDate day, boolean gift) {}

  @Test
  void updatesInsertsDeletesAndChangedKeysReachTheirKeysAndNoOthers() {
    Corral node = following(ofProducts());
    CorralCache<String> prices = prices(node);
    assertThat(result(prices.getAll(Set.of("1", "2", "3", "4", "5"))))
        .containsOnlyKeys("1", "2", "3");

    run("UPDATE products SET price = 35 WHERE id = 1; INSERT INTO products VALUES (4, 3, 9)");
    pass(node);
    assertThat(read(prices, "1")).isEqualTo("35");
    assertThat(read(prices, "4")).isEqualTo("9");

    run("DELETE FROM products WHERE id = 1; UPDATE products SET id = 5 WHERE id = 2");
    pass(node);
    assertThat(result(prices.getAll(Set.of("1", "2", "3", "5")))).containsOnlyKeys("3", "5");
    assertThat(loads("product", "3")).isOne();
  }

  @Test
  void changeNeedsNoBarrierAndOneThatIsRolledBackDoesNothing() {
    CorralCache<String> prices = prices(following(ofProducts()));
    read(prices, "1");
    read(prices, "2");

    run("BEGIN; UPDATE products SET price = 0 WHERE id = 2; ROLLBACK");
    run("UPDATE products SET price = 35 WHERE id = 1");

    Await.until(() -> assertThat(read(prices, "1")).isEqualTo("35"));
    read(prices, "2");
    assertThat(loads("product", "2")).isOne();
  }

  @Test
  void movedRowReachesBothListsEvenWithALargeValueLeftOut() {
    run(
        "UPDATE products SET notes = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 999) n)");
    Corral node =
        following(
            ofProducts()
                .addTable("products", new TableMapping().addBy("category_id").addBy("notes")));
    CorralCache<String> counts = countsByCategory(node);
    for (String category : Set.of("3", "4", "5", "null")) {
      read(counts, category);
    }

    run(
        "UPDATE products SET category_id = 4 WHERE id = 1; UPDATE products SET category_id = NULL WHERE id = 2");
    pass(node);

    assertThat(result(counts.getAll(Set.of("3", "4", "5", "null"))))
        .containsEntry("3", "1")
        .containsEntry("4", "1")
        .containsEntry("null", "1");
    assertThat(loads("count", "5")).isOne();
  }

  @Test
  void keysAreSpelledAsTypedKeysAreWhateverTheRolesFormats() {
    asOwner(
        """
        CREATE TABLE "Lines" (at timestamptz, gift bool, day date, sku char(12), "order" uuid, cost numeric(6, 2),
          PRIMARY KEY ("order", sku, day, gift));
        ALTER TABLE "Lines" REPLICA IDENTITY FULL
        """);
    run(
        "ALTER ROLE %1$s SET DateStyle = German; ALTER ROLE %1$s SET TimeZone = 'Asia/Tokyo'"
            .formatted(name));
    Corral node =
        following(
            options()
                .addTable(
                    "public.Lines", new TableMapping().addCache("line").addBy("at").addBy("cost")));
    Set<Object> named = ConcurrentHashMap.newKeySet();
    result(
        node.addListener(
            new CorralListener() {
              @Override
              public void onInvalidation(Invalidation what) {
                named.addAll(what.getTags());
                what.getKeys().values().forEach(named::addAll);
              }
            }));
    Line line = new Line(UUID.randomUUID(), "lämp \"a\"", LocalDate.of(2026, 3, 9), true);
    String key = KeyType.of(Line.class).text(line);

    run(
        "INSERT INTO \"Lines\" VALUES ('2026-03-09 12:00+01', true, '2026-03-09', 'lämp \"a\"', '%s', 3.5)"
            .formatted(line.order));

    Await.until(
        () ->
            assertThat(named)
                .containsExactlyInAnyOrder(
                    key,
                    "public.Lines",
                    "public.Lines:id=" + key,
                    "public.Lines:at=2026-03-09 11:00:00+00",
                    "public.Lines:cost=3.50"));
  }

  @Test
  void tableWithoutAKeyHasTheTagOfItsColumnId() {
    asOwner("CREATE TABLE notes (id int, body text); ALTER TABLE notes REPLICA IDENTITY FULL");
    run("INSERT INTO notes VALUES (1, 'old')");
    Corral node = following(options().addTable("notes", new TableMapping()));
    CorralCache<String> notes =
        cache(
            node,
            "note",
            (id, load) -> {
              load.tag("notes:id=" + id);
              return "SELECT body FROM notes WHERE id = " + id;
            });
    read(notes, "1");

    run("UPDATE notes SET body = 'new'");
    pass(node);

    assertThat(read(notes, "1")).isEqualTo("new");
  }

  @Test
  void keyThatNoCacheCouldHoldDelaysNoOther() {
    asOwner("CREATE TABLE pages (path text PRIMARY KEY, title text)");
    Corral node = following(options().addTable("pages", new TableMapping().addCache("page")));
    CorralCache<String> titles =
        cache(
            node,
            "title",
            (path, load) -> {
              load.tag("pages:path=" + path);
              return "SELECT title FROM pages WHERE path = '" + path + "'";
            });
    assertThat(read(titles, "home")).isNull();

    run("INSERT INTO pages VALUES ('', 'a'), (repeat('x', 2000), 'b'), ('home', 'Home')");
    pass(node);

    assertThat(read(titles, "home")).isEqualTo("Home");
  }

  @Test
  void truncationAndRewritesReachKeysAndTagsOfThatTableAlone() {
    asOwner("CREATE TABLE brands (id int PRIMARY KEY); INSERT INTO brands VALUES (7)");
    Corral node = following(ofProducts().addTable("brands", new TableMapping().addCache("brand")));
    CorralCache<String> prices = prices(node);
    CorralCache<String> counts = countsByCategory(node);
    CorralCache<String> brands = cache(node, "brand", (id, load) -> "SELECT " + id);
    read(prices, "1");
    read(counts, "3");
    read(brands, "7");

    run("ALTER TABLE products ALTER price TYPE bigint USING price * 100");
    pass(node);
    assertThat(read(prices, "1")).isEqualTo("4000");
    assertThat(read(counts, "3")).isEqualTo("3");

    run("TRUNCATE products");
    pass(node);
    assertThat(read(prices, "1")).isNull();
    assertThat(read(counts, "3")).isEqualTo("0");

    read(brands, "7");
    assertThat(loads("brand", "7")).isOne();
  }

  @Test
  void partitionsAreFollowedAsTheyComeAndGo() {
    asOwner(
        """
        CREATE TABLE sales (id int PRIMARY KEY, total int) PARTITION BY RANGE (id);
        CREATE TABLE early PARTITION OF sales FOR VALUES FROM (0) TO (10);
        CREATE TABLE late (total int, id int PRIMARY KEY);
        INSERT INTO sales VALUES (1, 5);
        INSERT INTO late VALUES (6, 11)
        """);
    Corral node = following(options().addTable("sales", new TableMapping().addCache("sale")));
    CorralCache<String> sales =
        cache(node, "sale", (id, load) -> "SELECT total FROM sales WHERE id = " + id);
    Set<String> ids = Set.of("1", "11", "12");
    assertThat(result(sales.getAll(ids))).containsOnlyKeys("1");

    for (String[] step :
        new String[][] {
          {"ALTER TABLE sales ATTACH PARTITION late FOR VALUES FROM (10) TO (20)", "1 11"},
          {"UPDATE sales SET id = 12 WHERE id = 1", "11 12"},
          {"UPDATE late SET id = 13 WHERE id = 12; INSERT INTO early VALUES (1, 1)", "1 11"},
          {"TRUNCATE early", "11"},
          {"ALTER TABLE sales DETACH PARTITION late; INSERT INTO sales VALUES (1, 1)", "1"}
        }) {
      run(step[0]);
      pass(node);
      assertThat(result(sales.getAll(ids))).as(step[0]).containsOnlyKeys(step[1].split(" ", -1));
    }
  }

  @Test
  void largeTransactionIsAFewRecordsAndCostsOtherCachesNothing() {
    Corral node = following(ofProducts());
    CorralCache<String> prices = prices(node);
    CorralCache<String> counts = countsByCategory(node);
    CorralCache<String> others = cache(node, "other", (key, load) -> "SELECT 1 WHERE " + key);
    read(others, "true");
    read(others, "false");
    read(prices, "30000");
    read(counts, "8");
    long position = Status.position(node);

    run("INSERT INTO products SELECT id, id / 3500, 1 FROM generate_series(4, 30000) AS id");
    pass(node);

    assertThat(read(prices, "30000")).isEqualTo("1");
    assertThat(read(counts, "8")).isEqualTo("2001");
    assertThat(Status.position(node) - position).isLessThan(10);
    result(others.getAll(Set.of("true", "false")));
    assertThat(loads("other", "true") + loads("other", "false")).isEqualTo(2);
  }

  @Test
  void valueThatWasAbsentOrWrittenWithoutItsTagsEndsWithAnyRow() {
    Corral node = following(ofProducts());
    CorralCache<String> byPrice =
        node.cache(
            "byPrice",
            String.class,
            LONG_LIVED,
            (price, load) ->
                start("SELECT id FROM products WHERE price = " + price)
                    .map(
                        rows ->
                            rows.stream().map(row -> "" + row.getValue(0)).findFirst().orElse(null))
                    .map(id -> id == null || load.tag("products:id=" + id) == null ? null : id));
    read(byPrice, "40");
    assertThat(read(byPrice, "7")).isNull();
    result(byPrice.update("8", (key, load) -> Future.succeededFuture("1")));

    run("INSERT INTO products VALUES (9, 3, 7)");
    pass(node);

    assertThat(read(byPrice, "7")).isEqualTo("9");
    assertThat(read(byPrice, "8")).isNull();
  }

  /** A commit that waits for a standby is in the stream, and not yet in any query's result. */
  @Test
  void rowIsInvalidatedOnlyOnceItsCommitIsVisible() {
    Corral node = following(ofProducts());
    CorralCache<String> prices = prices(node);
    read(prices, "1");
    PgConnection writer = postgres.connect(vertx, name).noticeHandler(notice -> {});
    try {
      setStandby("absent");
      Future<?> commit = writer.query("UPDATE products SET price = 35 WHERE id = 1").execute();
      Await.until(
          () ->
              assertThat(
                      run(
                          "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND pid = "
                              + writer.processId()))
                  .isEqualTo("1"));
      String end = run("SELECT pg_current_wal_lsn()::text");
      Await.until(
          () ->
              assertThat(run("SELECT max(write_lsn) >= '" + end + "' FROM pg_stat_replication"))
                  .isEqualTo("true"));

      assertThat(read(prices, "1")).isEqualTo("40");
      assertThat(loads("product", "1")).isOne();
      setStandby("");
      result(commit);
    } finally {
      setStandby("");
      writer.close();
    }
    pass(node);
    assertThat(read(prices, "1")).isEqualTo("35");
  }

  private void setStandby(String names) {
    run("ALTER SYSTEM SET synchronous_standby_names = '" + names + "'");
    run("SELECT pg_reload_conf()");
    // The checkpointer tells the other processes, and has done so once it has taken a request.
    Await.until(() -> assertThat(run("SHOW synchronous_standby_names")).isEqualTo(names));
    run("CHECKPOINT");
  }

  private CorralCache<String> countsByCategory(Corral node) {
    return cache(
        node,
        "count",
        (category, load) -> {
          load.tag("products:category_id=" + category);
          return "SELECT count(*) FROM products WHERE category_id IS NOT DISTINCT FROM " + category;
        });
  }
}
