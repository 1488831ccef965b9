package io.corral;

/**
 * A {@link Writer} fails with this to say that repeating the write is of no use. Write-behind then
 * splits the batch until it has found the write, and makes that a {@link DeadLetter}.
 */
public final class WriteRejectedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** With the reason that the dead letter will show. */
  public WriteRejectedException(String reason) {
    super(reason);
  }

  /** With the origin's own failure, whose message is the reason. */
  public WriteRejectedException(Throwable cause) {
    super(cause.getMessage(), cause);
  }
}
