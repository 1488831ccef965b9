package io.corral.impl.audit;

/**
 * The sum of the hashes of JSON's tokens, which their order and the white space between them do not
 * change. Other bytes are split in the same way, so text falls into its words.
 */
final class TokenSum {
  // Those of FNV-1a.
  private static final long EMPTY = 0xcbf29ce484222325L;
  private static final long PRIME = 0x100000001b3L;

  private long sum;
  private long token = EMPTY;
  private boolean inString;
  private boolean escaped;

  /** Takes the next bytes. A token may go on in the next call. */
  void add(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at++) {
      if (inString) {
        addInString(bytes[at]);
      } else {
        addOutside(bytes[at]);
      }
    }
  }

  long finish() {
    endToken();
    return sum;
  }

  private void addInString(byte next) {
    extend(next);
    inString = escaped || next != '"';
    escaped = !escaped && next == '\\';
  }

  private void addOutside(byte next) {
    switch (next) {
      case ' ', '\t', '\n', '\r' -> endToken();
      case '{', '}', '[', ']', ':', ',' -> {
        endToken();
        extend(next);
        endToken();
      }
      default -> {
        extend(next);
        inString = next == '"';
      }
    }
  }

  private void extend(byte next) {
    token = (token ^ (next & 0xff)) * PRIME;
  }

  /** Unmixed, the hashes of 11 and 14 could add up to those of 12 and 13. */
  private void endToken() {
    if (token != EMPTY) {
      long mixed = (token ^ (token >>> 30)) * 0xbf58476d1ce4e5b9L;
      mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
      sum += mixed ^ (mixed >>> 31);
      token = EMPTY;
    }
  }
}
