package io.corral.cluster.scale;

import io.corral.cluster.bench.Machine;
import java.util.Locale;

/** A Markdown table: a column of names, then columns of figures. */
final class Table {
  private final StringBuilder text = new StringBuilder();

  Table(String... headings) {
    row(headings);
    text.append("|---|").append("--:|".repeat(headings.length - 1)).append('\n');
  }

  static String whole(double number) {
    return String.format(Locale.ROOT, "%,d", Math.round(number));
  }

  static String decimal(double number) {
    return String.format(Locale.ROOT, "%,.2f", number);
  }

  static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  void row(String... cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }

  void print() {
    System.out.printf("%s%n%s%n%n", text, Machine.describe());
  }
}
