package io.corral.impl.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Each kind of traffic has a connection of its own, so that none queues behind another.
 *
 * <p>A node has up to four connections to a primary, two more with write-behind, and two more
 * without a cluster. While the entries' connection is down, reads skip Redis without waiting.
 */
enum Lane {
  SYNC(500),
  APPEND(1000),
  ENTRIES(1000),
  /** Looks in write-behind queues and in the archive, which must not wait behind large entries. */
  LOOKS(1000),
  /** Additions to write-behind queues, which wait for the disk and for replicas. */
  WRITES(3000),
  DRAIN(3000),
  /** What a node without a cluster publishes to the others. */
  MESSAGES(1000),
  /** Questions to a Redis Cluster about itself. */
  TOPOLOGY(1000),
  SENTINEL(1000);

  private final int patienceMillis;

  Lane(int patienceMillis) {
    this.patienceMillis = patienceMillis;
  }

  /** Whether reads wait for it, so that its calls fail at once rather than await a reconnect. */
  boolean servesReads() {
    return this == ENTRIES || this == LOOKS || this == MESSAGES;
  }

  /** How long the connection may owe a reply without delivering any. */
  long patience() {
    return MILLISECONDS.toNanos(patienceMillis);
  }
}
