package io.corral;

import org.jspecify.annotations.Nullable;

/**
 * A failure with a {@linkplain #code() code}. It has no stack trace, which would show only an event
 * loop; when a loader on this node failed, its exception is the cause.
 */
public final class CorralException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;

  /** A failure without a cause. */
  public CorralException(ErrorCode code, String message) {
    this(code, message, null);
  }

  /** A failure that {@code cause} led to. */
  public CorralException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause, true, false);
    this.code = code;
  }

  /** Why the call failed. */
  public ErrorCode code() {
    return code;
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // Logs show the code; the message stays plain.
  public String toString() {
    return getClass().getName() + ": " + code + ": " + getMessage();
  }
}
