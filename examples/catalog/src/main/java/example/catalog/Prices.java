package example.catalog;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.vertx.core.Future;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Tuple;
import java.math.BigDecimal;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The admin page's SQL. It passes no cache, and answers in time even if the database does not. */
record Prices(Pool pool) {
  record Product(int id, String name, BigDecimal price) {}

  enum Outcome {
    SAVED,
    /** The product has another price than the editor saw, or is gone. */
    OVERTAKEN,
    NOT_SAVED,
    /** The commit was sent, and not answered. */
    UNKNOWN
  }

  private static final int TIMEOUT_SECONDS = 3;

  // A repeat of a save that has succeeded finds its own price, and succeeds too.
  private static final String SET =
      "UPDATE products SET price = $2 WHERE id = $1 AND price IN ($2, coalesce($3, price))";

  Future<@Nullable Product> find(int id) {
    return pool.preparedQuery("SELECT name, price FROM products WHERE id = $1")
        .mapping(row -> new Product(id, row.getString("name"), row.getBigDecimal("price")))
        .execute(Tuple.of(id))
        .timeout(TIMEOUT_SECONDS, SECONDS)
        .map(rows -> rows.stream().findAny().orElse(null));
  }

  /** With the price that the editor saw, or null to replace any. */
  Future<Outcome> set(int id, BigDecimal price, @Nullable BigDecimal seen) {
    // A timeout cancels nothing: the update still runs when the database wakes. So the commit and
    // the timeout race for this flag, and an update that loses is rolled back.
    AtomicBoolean decided = new AtomicBoolean();
    return pool.withTransaction(
            sql ->
                sql.preparedQuery(SET)
                    .execute(Tuple.of(id, price, seen))
                    .compose(
                        rows ->
                            decided.getAndSet(true)
                                ? failedFuture("too late")
                                : succeededFuture(rows.rowCount())))
        .timeout(TIMEOUT_SECONDS, SECONDS)
        .map(count -> count == 1 ? Outcome.SAVED : Outcome.OVERTAKEN)
        .otherwise(
            failure -> {
              System.getLogger("catalog")
                  .log(System.Logger.Level.WARNING, "Saving a price failed: " + failure);
              return decided.getAndSet(true) ? Outcome.UNKNOWN : Outcome.NOT_SAVED;
            });
  }
}
