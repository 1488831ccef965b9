package io.corral.cluster.history;

/** One way in which a history breaks a promise, or proves too little. */
public record Violation(Kind kind, String detail) {
  /** What was broken. */
  public enum Kind {
    STALE_READ,
    LOST_WRITE,
    REORDERED_WRITE,
    UNRELAYED_ROW,
    FAILED_CALL,
    TOO_MANY_LOADS,
    NO_RECOVERY,
    VACUOUS
  }

  @Override
  public String toString() {
    return kind + ": " + detail;
  }
}
