package io.corral.node.view;

import static java.util.stream.Collectors.joining;

import io.corral.impl.findings.Shown;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Columns under headings. Put users' text last, where its width can shift nothing. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  public Table(String... headings) {
    row(headings);
  }

  /** Cells that are left out at the end are empty. */
  public Table row(String... cells) {
    rows.add(Arrays.stream(cells).map(Shown::line).toList());
    return this;
  }

  /** Without the columns in which no row has anything. */
  public List<String> lines() {
    int[] widths = IntStream.range(0, rows.get(0).size()).map(this::widthOf).toArray();
    return rows.stream().map(row -> lineOf(row, widths)).toList();
  }

  private int widthOf(int column) {
    int widest = rows.stream().skip(1).mapToInt(row -> cell(row, column).length()).max().orElse(0);
    return widest == 0 ? 0 : Math.max(widest, cell(rows.get(0), column).length());
  }

  private static String lineOf(List<String> row, int[] widths) {
    return IntStream.range(0, widths.length)
        .filter(column -> widths[column] > 0)
        .mapToObj(column -> String.format("%-" + widths[column] + "s", cell(row, column)))
        .collect(joining("  "))
        .stripTrailing();
  }

  private static String cell(List<String> row, int column) {
    return column < row.size() ? row.get(column) : "";
  }
}
