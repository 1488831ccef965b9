package io.corral.cluster.bench.contenders;

import io.corral.cluster.bench.contenders.Values.Customer;
import io.corral.cluster.bench.contenders.Values.Item;
import io.corral.cluster.bench.contenders.Values.Line;
import io.corral.cluster.bench.contenders.Values.Order;
import io.corral.cluster.bench.contenders.Values.Value;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The kinds of value that are measured. */
public enum Shape {
  /** An immutable record with 1 KB of text of its own. */
  FLAT(Item.class, 1 << 10),
  /** An order with an {@code Instant} and a list of five lines, each with a {@code BigDecimal}. */
  NESTED(Order.class, 0),
  /** A bean with four fields and a list of three strings. */
  BEAN(Customer.class, 0),
  /** A string of 1 MB, which begins with its revision and its key. */
  LARGE(String.class, 1 << 20);

  /** As a revision: the value is not the key's. */
  static final int WRONG = -1;

  private static final int REVISION_DIGITS = 6;
  private static final int CHECKED_END = 64;

  private final Class<?> type;
  private final String text;

  Shape(Class<?> type, int textBytes) {
    this.type = type;
    this.text = Prose.of(textBytes);
  }

  Class<?> type() {
    return type;
  }

  String text() {
    return text;
  }

  /** The limit in entries under which nearly every read misses locally. */
  int cramped() {
    return this == LARGE ? 1 : 100;
  }

  Object make(String key, int revision) {
    return switch (this) {
      case FLAT -> new Item(key, revision, String.valueOf(text.toCharArray()));
      case NESTED -> order(key, revision);
      case BEAN -> customer(key, revision);
      case LARGE -> ("%0" + REVISION_DIGITS + "d").formatted(revision) + key + text;
    };
  }

  /** Or {@link #WRONG}. Of a large value it checks both ends and the length, as the floor does. */
  int revisionOf(@Nullable Object answer, String key) {
    if (answer instanceof String large) {
      int end = text.length() - CHECKED_END;
      boolean right =
          large.length() == REVISION_DIGITS + key.length() + text.length()
              && large.startsWith(key, REVISION_DIGITS)
              && large.regionMatches(large.length() - CHECKED_END, text, end, CHECKED_END);
      return right ? Integer.parseInt(large, 0, REVISION_DIGITS, 10) : WRONG;
    }
    if (answer instanceof Item item && !item.text().equals(text)) {
      return WRONG;
    }
    return answer instanceof Value value && value.key().equals(key) ? value.revision() : WRONG;
  }

  private static Order order(String key, int revision) {
    List<Line> lines = new ArrayList<>();
    for (int line = 1; line <= 5; line++) {
      lines.add(new Line(key + "-" + line, line, BigDecimal.valueOf(1999L * line, 2)));
    }
    return new Order(key, revision, Instant.now(), lines);
  }

  private static Customer customer(String key, int revision) {
    Customer customer = new Customer();
    customer.setId(key);
    customer.setVersion(revision);
    customer.setName("Customer " + key);
    customer.setActive(true);
    customer.setRoles(new ArrayList<>(List.of("buyer", "reviewer", "member of " + key)));
    return customer;
  }
}
