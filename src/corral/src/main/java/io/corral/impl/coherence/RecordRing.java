package io.corral.impl.coherence;

/** The records above a view's horizon, by position. It grows as they do. Only the loop uses it. */
final class RecordRing {
  private static final int SCOPE = 0;
  private static final int TIME = 1;
  private static final int PREVIOUS = 2;
  private static final int FIELDS = 3;

  private long[] fields = new long[16 * FIELDS];

  /**
   * Adds the record that follows all others, and may forget those at or below the horizon.
   *
   * @param previous the position of the scope's record before this one, or 0
   */
  void add(long pos, long horizon, long scope, long time, long previous) {
    if (pos - horizon > fields.length / FIELDS) {
      long[] larger = new long[2 * fields.length];
      for (long kept = horizon + 1; kept < pos; kept++) {
        System.arraycopy(fields, indexOf(kept, fields), larger, indexOf(kept, larger), FIELDS);
      }
      fields = larger;
    }
    int at = indexOf(pos, fields);
    fields[at + SCOPE] = scope;
    fields[at + TIME] = time;
    fields[at + PREVIOUS] = previous;
  }

  long scope(long pos) {
    return fields[indexOf(pos, fields) + SCOPE];
  }

  long time(long pos) {
    return fields[indexOf(pos, fields) + TIME];
  }

  long previous(long pos) {
    return fields[indexOf(pos, fields) + PREVIOUS];
  }

  private static int indexOf(long pos, long[] in) {
    return (int) (pos % (in.length / FIELDS)) * FIELDS;
  }
}
