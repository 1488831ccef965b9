package io.corral.impl.config;

import org.jspecify.annotations.Nullable;

/** Makes users' text safe in a message or log line: one line, no control characters, not long. */
public final class Text {
  private static final int LONGEST_VALUE = 80;
  private static final int LONGEST_REASON = 400;

  private Text() {}

  public static String quote(@Nullable String text) {
    return text == null ? "missing" : '"' + escape(text).replace("\"", "\\\"") + '"';
  }

  public static String escape(String text) {
    return escape(text, LONGEST_VALUE);
  }

  /** The message of a failure, or its type if it has none. */
  public static String reason(Throwable failure) {
    String message = failure.getMessage();
    return message == null ? failure.getClass().getSimpleName() : escape(message, LONGEST_REASON);
  }

  private static String escape(String text, int longest) {
    StringBuilder safe = new StringBuilder();
    text.codePoints()
        .limit(longest)
        .forEach(
            point -> {
              if (isPrintable(point)) {
                safe.appendCodePoint(point);
              } else {
                safe.append(String.format("\\u%04x", point));
              }
            });
    return text.codePoints().skip(longest).findAny().isPresent() ? safe + "..." : safe.toString();
  }

  /** False for what could move a cursor, reorder a line or pass unseen. */
  public static boolean isPrintable(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }
}
