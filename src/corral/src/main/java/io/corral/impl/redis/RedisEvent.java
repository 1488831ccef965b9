package io.corral.impl.redis;

/** What is counted about Redis. */
public enum RedisEvent {
  /** Redis did not have a script, as at first use or after a restart, and was sent its text. */
  SCRIPT_MISSING,
  /** A script failed. */
  SCRIPT_ERROR,
  /** Redis refused a write for lack of memory. */
  FULL,
  /** Redis answered with any other error. */
  ERROR,
  /** Redis refused the user or password of a new connection. */
  PASSWORD_REFUSED,
  /** A connection stayed silent. */
  TIMEOUT,
  /** A connection broke, or could not be made. */
  DISCONNECTED
}
