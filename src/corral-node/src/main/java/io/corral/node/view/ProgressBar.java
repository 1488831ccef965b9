package io.corral.node.view;

import java.io.PrintWriter;
import java.util.Locale;

/** Redraws one line on a terminal. Anywhere else it prints a line for each tenth. */
public final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;

  private final PrintWriter out;
  private final boolean terminal;
  private final int total;
  private long tenthsShown;

  public ProgressBar(PrintWriter out, boolean terminal, int total) {
    this.out = out;
    this.terminal = terminal;
    this.total = total;
  }

  public void show(int done) {
    String count = String.format(Locale.ROOT, "%3d%% %,d of %,d", 100L * done / total, done, total);
    long tenths = 10L * done / total;
    if (terminal) {
      int filled = (int) ((long) WIDTH * done / total);
      out.print("\r[" + "#".repeat(filled) + ".".repeat(WIDTH - filled) + "] " + count);
    } else if (tenths > tenthsShown) {
      tenthsShown = tenths;
      out.println(count);
    }
    out.flush();
  }

  @Override
  public void close() {
    if (terminal) {
      out.println();
      out.flush();
    }
  }
}
