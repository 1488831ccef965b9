package io.corral.cluster.catalog;

import io.corral.testing.Psql;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/** One change to what a card and its category page show, and when the old text was last seen. */
final class Edit {
  final int product;
  final List<String> paths;
  final String before;
  final String after;
  private final String sql;

  private long committedAt;
  private long lastOld;
  private boolean committed;
  private Duration heldFor = Duration.ZERO;

  private Edit(int product, String category, String before, String after, String sql) {
    this.product = product;
    this.paths = List.of("/products/" + product, "/categories/" + category);
    this.before = before;
    this.after = after;
    this.sql = sql;
  }

  /** Raises a price, so no old one ever comes back. */
  static Edit ofPrice(Psql psql, int product) {
    String[] row = describe(psql, product);
    BigDecimal price = new BigDecimal(row[1]).add(BigDecimal.ONE);
    String start = "data-price=\"" + product + "\">$";
    return new Edit(
        product,
        row[0],
        start + row[1] + "<",
        start + price + "<",
        "UPDATE products SET price = " + price + " WHERE id = " + product + ";");
  }

  /** Renames the brand of a product, and so changes 50 cards and 10 category pages. */
  static Edit ofBrand(Psql psql, int product) {
    String[] row = describe(psql, product);
    return new Edit(
        product,
        row[0],
        ">" + row[3] + "<",
        ">" + row[3] + "+<",
        "UPDATE brands SET name = name || '+' WHERE id = " + row[2] + ";");
  }

  private static String[] describe(Psql psql, int product) {
    return psql.run(
            "SELECT category_id, price, b.id, b.name FROM products p, brands b"
                + " WHERE b.id = brand_id AND p.id = "
                + product
                + ";")
        .split("\\|", -1);
  }

  /** Of an edit of a price, as the admin page takes it. */
  String newPrice() {
    return after.replaceAll(".*\\$|<", "");
  }

  void commit(Psql psql) {
    begin();
    psql.run(sql);
  }

  /** Starts the clock. That is before the statement is sent, so times err on the long side. */
  synchronized void begin() {
    committedAt = System.nanoTime();
    committed = true;
  }

  /** Notes that its held responses have reached Varnish. */
  synchronized void released() {
    heldFor = age();
  }

  synchronized Duration heldFor() {
    return heldFor;
  }

  synchronized Duration age() {
    return Duration.ofNanos(System.nanoTime() - committedAt);
  }

  synchronized void saw(String page, long at) {
    if (committed && page.contains(before)) {
      lastOld = Math.max(lastOld, at - committedAt);
    }
  }

  /** From the commit to the arrival of the last old page. */
  synchronized Duration lastOld() {
    return Duration.ofNanos(lastOld);
  }
}
