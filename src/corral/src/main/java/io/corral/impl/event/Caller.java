package io.corral.impl.event;

/**
 * The call that some reads belong to. It goes with them to their loads, and to the listener.
 *
 * @param purpose that of the outermost read, if these are nested
 */
public record Caller(Operation operation, Purpose purpose, long begunAt) {
  /** The caller of a refresh that this one has set off. */
  public Caller ofRefresh() {
    return new Caller(operation, Purpose.REFRESH, begunAt);
  }
}
