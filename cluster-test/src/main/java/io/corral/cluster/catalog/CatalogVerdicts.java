package io.corral.cluster.catalog;

import com.google.errorprone.annotations.FormatMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints each target as it is judged, and remembers the misses. */
final class CatalogVerdicts {
  private final List<String> missed = new ArrayList<>();

  @FormatMethod
  void judge(boolean met, String format, Object... figures) {
    String finding = String.format(Locale.ROOT, format, figures);
    System.out.println((met ? "  met       " : "  MISSED    ") + finding);
    if (!met) {
      missed.add(finding);
    }
  }

  List<String> missed() {
    return List.copyOf(missed);
  }
}
