package example.catalog;

import static java.util.stream.Collectors.toMap;

import io.corral.Write;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The shop's SQL. It invalidates nothing: the change stream does. */
final class Database {
  record Listing(String title, List<String> ids, boolean more) {}

  private static final int PAGE_SIZE = 100;

  private static final String CARDS =
      """
      SELECT p.id, p.name, p.price, b.id AS "brandId", b.name AS brand,
             c.id AS "categoryId", c.name AS category, coalesce(s.units, 0) AS units
      FROM products p
      JOIN brands b ON b.id = p.brand_id
      JOIN categories c ON c.id = p.category_id
      LEFT JOIN stock s ON s.product_id = p.id
      WHERE p.id = ANY ($1)
      """;
  private static final String CATEGORY =
      """
      SELECT name, ARRAY(SELECT p.id::text FROM products p WHERE category_id = $1
                         ORDER BY p.id DESC LIMIT $2 OFFSET $3) AS ids
      FROM categories WHERE id = $1
      """;
  private static final String BEST_SELLERS =
      """
      SELECT 'Best sellers' AS name,
             ARRAY(SELECT product_id::text FROM stock ORDER BY sold DESC LIMIT 12) AS ids
      """;

  // A write may be delivered twice, and the repeat may come late.
  private static final String SAVE_VIEWED =
      """
      INSERT INTO viewed (shopper, ids, write_id) VALUES ($1, $2, $3)
      ON CONFLICT (shopper) DO UPDATE SET ids = $2, write_id = $3 WHERE viewed.write_id < $3
      """;

  final Pool pool;

  Database(Vertx vertx, String url, String password) {
    PgConnectOptions server = PgConnectOptions.fromUri(url).setPassword(password);
    server
        .setCachePreparedStatements(true)
        .addProperty("statement_timeout", "5s")
        .addProperty("idle_in_transaction_session_timeout", "5s");
    pool = Pool.pool(vertx, server, new PoolOptions().setMaxSize(20).setMaxWaitQueueSize(100));
  }

  Future<Map<String, Card>> cards(Collection<String> ids) {
    Integer[] numbers = ids.stream().map(Integer::valueOf).toArray(Integer[]::new);
    return rows(CARDS, Tuple.tuple().addArrayOfInteger(numbers))
        .map(
            rows ->
                rows.stream()
                    .map(row -> row.toJson().mapTo(Card.class))
                    .collect(toMap(card -> "" + card.id(), card -> card)));
  }

  /** Null if there is no such page. Only the first may be empty. */
  Future<@Nullable Listing> category(int id, int page) {
    // One id more than fits tells whether there is another page.
    return rows(CATEGORY, Tuple.of(id, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE))
        .map(rows -> rows.isEmpty() ? null : listing(rows.get(0)))
        .map(found -> found == null || (page > 1 && found.ids().isEmpty()) ? null : found);
  }

  Future<Listing> bestSellers() {
    return rows(BEST_SELLERS, Tuple.tuple()).map(rows -> listing(rows.get(0)));
  }

  Future<Viewed> viewed(String shopper) {
    return rows("SELECT ids FROM viewed WHERE shopper = $1", Tuple.of(shopper))
        .map(rows -> rows.isEmpty() ? Viewed.NONE : new Viewed(ids(rows.get(0))));
  }

  Future<?> saveViewed(List<Write<Viewed>> writes) {
    return pool.preparedQuery(SAVE_VIEWED)
        .executeBatch(writes.stream().map(Database::tuple).toList());
  }

  private Future<List<Row>> rows(String sql, Tuple parameters) {
    return pool.preparedQuery(sql).execute(parameters).map(rows -> rows.stream().toList());
  }

  private static Tuple tuple(Write<Viewed> write) {
    List<String> ids = Objects.requireNonNullElse(write.value(), Viewed.NONE).ids();
    return Tuple.of(write.key(), ids.toArray(String[]::new), write.id());
  }

  private static Listing listing(Row row) {
    List<String> ids = ids(row);
    return new Listing(
        row.getString("name"), ids.stream().limit(PAGE_SIZE).toList(), ids.size() > PAGE_SIZE);
  }

  private static List<String> ids(Row row) {
    return List.of(row.getArrayOfStrings("ids"));
  }
}
