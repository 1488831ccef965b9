package io.corral;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A loader's failure with a code of your own, such as {@code FORBIDDEN}. Callers on every node find
 * it in {@link CorralException#loaderFailure}.
 */
public class LoadException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Pattern CODE = Pattern.compile("[A-Za-z0-9_.-]{1,64}");

  private final String code;

  /** With a code of 1 to 64 letters, digits, dots, hyphens and underscores. */
  public LoadException(String code, String message) {
    this(code, message, null);
  }

  /** The same, with a cause, which only callers on the loader's own node get. */
  public LoadException(String code, String message, @Nullable Throwable cause) {
    super(message, cause);
    if (!CODE.matcher(code).matches()) {
      throw new IllegalArgumentException(
          "a loader's code must be 1 to 64 letters, digits, dots, hyphens and underscores", cause);
    }
    this.code = code;
  }

  /** The code that the loader chose. */
  public final String code() {
    return code;
  }
}
