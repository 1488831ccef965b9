package io.corral.impl.key;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Several texts as one, exactly as PostgreSQL prints {@code ROW(a, b)::text}. */
public final class RowText {
  /** PostgreSQL looks at bytes, so only ASCII's white space counts. */
  private static final String NEED_QUOTES = "\"\\(), \t\n\013\f\r";

  private RowText() {}

  public static String join(List<@Nullable String> parts) {
    StringBuilder row = new StringBuilder("(");
    for (int i = 0; i < parts.size(); i++) {
      if (i > 0) {
        row.append(',');
      }
      String part = parts.get(i);
      if (part != null) {
        row.append(needsQuotes(part) ? quoted(part) : part);
      }
    }
    return row.append(')').toString();
  }

  /** Undoes {@link #join}. It also reads some texts that {@code join} would not have written. */
  static List<@Nullable String> split(String row) {
    if (!row.startsWith("(") || !row.endsWith(")")) {
      throw new IllegalArgumentException("it is not in parentheses");
    }
    List<@Nullable String> parts = new ArrayList<>();
    StringBuilder part = new StringBuilder();
    boolean inQuotes = false;
    int start = 1;
    int end = row.length() - 1;
    for (int at = start; at < end; at++) {
      char next = row.charAt(at);
      if (inQuotes && (next == '"' || next == '\\') && row.charAt(at + 1) == next) {
        part.append(next);
        at++;
      } else if (next == '"') {
        inQuotes = !inQuotes;
      } else if (next == ',' && !inQuotes) {
        parts.add(at == start ? null : part.toString());
        part.setLength(0);
        start = at + 1;
      } else {
        part.append(next);
      }
    }
    if (inQuotes) {
      throw new IllegalArgumentException("a quote is not closed");
    }
    parts.add(end == start ? null : part.toString());
    return parts;
  }

  private static boolean needsQuotes(String part) {
    for (int i = 0; i < part.length(); i++) {
      if (NEED_QUOTES.indexOf(part.charAt(i)) >= 0) {
        return true;
      }
    }
    return part.isEmpty();
  }

  private static String quoted(String part) {
    return '"' + part.replace("\\", "\\\\").replace("\"", "\"\"") + '"';
  }
}
