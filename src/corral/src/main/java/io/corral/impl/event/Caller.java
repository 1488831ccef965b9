package io.corral.impl.event;

/**
 * The call that some reads belong to. It goes with them to their loads, and to the listener.
 *
 * @param purpose that of the outermost read, if these are nested
 * @param deadline when they stop waiting for a queued write that they cannot use
 */
public record Caller(Operation operation, Purpose purpose, long begunAt, long deadline) {
  /** The caller of a refresh that this one has set off. */
  public Caller ofRefresh() {
    return new Caller(operation, Purpose.REFRESH, begunAt, deadline);
  }
}
