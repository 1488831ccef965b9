package io.corral.cluster.demo;

import java.io.PrintStream;
import java.util.Locale;
import java.util.function.IntConsumer;

/** Redraws one line on a terminal. Anywhere else it prints a line for each quarter. */
final class ProgressLine implements IntConsumer {
  private static final int WIDTH = 32;

  private final PrintStream out;
  private final boolean terminal;
  private final int total;
  private long quartersShown;

  ProgressLine(PrintStream out, boolean terminal, int total) {
    this.out = out;
    this.terminal = terminal;
    this.total = total;
  }

  @Override
  public void accept(int done) {
    long quarters = 4L * done / total;
    if (terminal) {
      out.print("\r" + line(done) + (done == total ? "\n" : ""));
      out.flush();
    } else if (quarters > quartersShown) {
      quartersShown = quarters;
      out.println(line(done));
    }
  }

  private String line(int done) {
    int filled = (int) ((long) WIDTH * done / total);
    String bar = "#".repeat(filled) + ".".repeat(WIDTH - filled);
    return String.format(Locale.ROOT, "   [%s] %,d of %,d", bar, done, total);
  }
}
