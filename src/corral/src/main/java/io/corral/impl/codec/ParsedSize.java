package io.corral.impl.codec;

/**
 * About how much memory some JSON takes once it is parsed, which can be many times its length. It
 * counts the marks that stand between values, in bytes that may come in pieces.
 */
public final class ParsedSize {
  /** A value's object, and its place in a list or a map. */
  private static final int BYTES_A_VALUE = 64;

  private long bytes;
  private boolean inString;
  private boolean escaped;

  public ParsedSize add(byte[] json) {
    bytes += json.length;
    for (byte next : json) {
      if (escaped) {
        escaped = false;
      } else if (next == '"') {
        inString = !inString;
      } else if (inString) {
        escaped = next == '\\';
      } else if (next == ',' || next == ':' || next == '[' || next == '{') {
        bytes += BYTES_A_VALUE;
      }
    }
    return this;
  }

  public long bytes() {
    return bytes;
  }
}
