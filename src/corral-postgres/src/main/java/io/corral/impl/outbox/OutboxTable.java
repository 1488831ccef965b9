package io.corral.impl.outbox;

import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** The outbox, as a relay uses it. Every call ends on the loop, if only by its timeout. */
public interface OutboxTable {
  /**
   * How long a claim keeps other relays from a row. It only saves work: a row that two relays take
   * is invalidated twice.
   */
  Duration CLAIM = Duration.ofSeconds(3);

  /** The rows of one claim. It is full if it has reached a limit, and so may have left others. */
  record ClaimedRows(List<OutboxRow> rows, boolean full) {}

  /**
   * Claims some of the committed rows that nobody has a claim on, those that have waited longest
   * first. It remembers no position, since rows commit in any order.
   */
  Future<ClaimedRows> claim();

  /** Returns how many it deleted. Another relay may have been first. */
  Future<Integer> delete(List<UUID> ids);

  /** Ends the claims on these rows. */
  Future<Void> release(List<UUID> ids);

  /** Keeps the rows with their reasons, out of every claim. Returns those that had not changed. */
  Future<List<OutboxRow.Malformed>> setAside(List<OutboxRow.Malformed> rows);
}
