package io.corral.impl.event;

/**
 * The call that some reads belong to. It goes with them to their loads, and to the listener.
 *
 * @param purpose that of the outermost read, if these are nested
 * @param deadline when it would rather have a stale value than wait on, or {@link #PATIENT}
 */
public record Caller(
    Operation operation, Purpose purpose, long begunAt, long deadline, TraceSpan span) {
  public static final long PATIENT = Long.MAX_VALUE;

  /** One with no deadline, and in no trace. */
  public Caller(Operation operation, Purpose purpose, long begunAt) {
    this(operation, purpose, begunAt, PATIENT, TraceSpan.NONE);
  }

  /** The same call, which has missed the local tier and must wait. */
  public Caller waiting(long softTimeout, TraceSpan own) {
    return new Caller(
        operation, purpose, begunAt, softTimeout == 0 ? PATIENT : begunAt + softTimeout, own);
  }

  /** The caller of a refresh that this one has set off. */
  public Caller ofRefresh() {
    return new Caller(operation, Purpose.REFRESH, begunAt, PATIENT, span);
  }
}
