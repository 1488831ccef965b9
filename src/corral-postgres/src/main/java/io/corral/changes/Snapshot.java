package io.corral.changes;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which transactions had ended at one moment, for every session. A commit is decoded before it is
 * visible, so a load right after its invalidation could still find the old row.
 *
 * <p>The stream gives only the low 32 bits of a transaction's id, so all ids here are those.
 *
 * @param next the first that had not begun, as far as the server lists them
 */
record Snapshot(int oldestRunning, int next, Set<Integer> running) {

  static Snapshot take(JdbcLink link) throws SQLException {
    return parse(link.value("SELECT pg_current_snapshot()::text"));
  }

  /** Reads a text such as {@code 10:20:10,14}. */
  static Snapshot parse(String text) {
    String[] parts = text.split(":", -1);
    return new Snapshot(
        idOf(parts[0]),
        idOf(parts[1]),
        Arrays.stream(parts[2].split(",", -1))
            .filter(id -> !id.isEmpty())
            .map(Snapshot::idOf)
            .collect(Collectors.toSet()));
  }

  static int idOf(String text) {
    return (int) Long.parseLong(text);
  }

  /** Ids wrap around, and those in use are never half of their range apart. */
  boolean hasEnded(int transaction) {
    return transaction - next < 0 && !running.contains(transaction);
  }

  boolean hasEndedAllBefore(int transaction) {
    return oldestRunning - transaction >= 0;
  }
}
