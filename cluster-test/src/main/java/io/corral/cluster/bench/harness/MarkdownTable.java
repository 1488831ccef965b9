package io.corral.cluster.bench.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** A Markdown table: a column of names, then columns of figures. */
public final class MarkdownTable {
  private final List<List<String>> rows = new ArrayList<>();

  public MarkdownTable(String... headings) {
    row(headings);
  }

  public MarkdownTable(String first, List<String> others) {
    row(first, others);
  }

  public static String whole(double number) {
    return String.format(Locale.ROOT, "%,d", Math.round(number));
  }

  public static String decimal(double number) {
    return String.format(Locale.ROOT, "%,.2f", number);
  }

  public static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  public static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }

  public void row(String... cells) {
    rows.add(List.of(cells));
  }

  public void row(String name, List<String> figures) {
    rows.add(Stream.concat(Stream.of(name), figures.stream()).toList());
  }

  public void print() {
    System.out.println(this);
  }

  /** With its columns lined up, so that it can be read in a terminal too. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < rows.size(); at++) {
      List<String> row = rows.get(at);
      addLine(
          text,
          (column, width) ->
              ("%" + (column == 0 ? -width : width) + "s").formatted(row.get(column)));
      if (at == 0) {
        addLine(text, (column, width) -> "-".repeat(width - 1) + (column == 0 ? "-" : ":"));
      }
    }
    return text.toString();
  }

  private void addLine(StringBuilder text, BiFunction<Integer, Integer, String> cell) {
    for (int column = 0; column < rows.get(0).size(); column++) {
      int width = 3;
      for (List<String> row : rows) {
        width = Math.max(width, row.get(column).length());
      }
      text.append("| ").append(cell.apply(column, width)).append(' ');
    }
    text.append("|\n");
  }
}
