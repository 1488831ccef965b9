package io.corral;

import org.jspecify.annotations.Nullable;

/**
 * A failure with a {@linkplain #code() code}. It has no stack trace, which would show only an event
 * loop; when a loader on this node failed, its exception is the cause.
 */
public final class CorralException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;
  private final @Nullable LoaderFailure loaderFailure;

  /** A failure without a cause. */
  public CorralException(ErrorCode code, String message) {
    this(code, message, null);
  }

  /** A failure that {@code cause} led to. */
  public CorralException(ErrorCode code, String message, @Nullable Throwable cause) {
    this(code, message, cause, null);
  }

  /** A failure that a loader's own led to. */
  public CorralException(
      ErrorCode code,
      String message,
      @Nullable Throwable cause,
      @Nullable LoaderFailure loaderFailure) {
    super(message, cause, true, false);
    this.loaderFailure = loaderFailure;
    this.code = code;
  }

  /** Why the call failed. */
  public ErrorCode code() {
    return code;
  }

  /**
   * What the loader failed with, on whichever node it ran. If it failed because one of its nested
   * reads did, this is that read's. Null for any other failure, and for that of a URL loader.
   */
  public @Nullable LoaderFailure loaderFailure() {
    return loaderFailure;
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // Logs show the code; the message stays plain.
  public String toString() {
    return getClass().getName() + ": " + code + ": " + getMessage();
  }
}
