package io.corral.impl.request;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.LoaderFailure;
import io.corral.impl.config.Text;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A failure as text, for callers outside this JVM. */
public final class Failures {
  /** Causes can form a cycle. */
  private static final int MOST_CAUSES = 16;

  private Failures() {}

  /** What an HTTP client may be told. A loader's own words may hold a query or a user's data. */
  public static String detailOf(Throwable failure) {
    return isOfLoader(failure)
        ? "the loader failed; the log of its node has the cause"
        : Text.reason(failure);
  }

  /** Whether it may tell what the application's own loader failed with, as a writer's may too. */
  public static boolean isOfLoader(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MOST_CAUSES)
        .anyMatch(cause -> cause instanceof CorralException coded && coded.loaderFailure() != null);
  }

  /** Reads "CODE message". A code that only a later release knows stays in the message. */
  public static CorralException parse(String text, @Nullable LoaderFailure thrown) {
    for (ErrorCode code : ErrorCode.values()) {
      String prefix = code + " ";
      if (text.startsWith(prefix)) {
        return new CorralException(code, text.substring(prefix.length()), null, thrown);
      }
    }
    return new CorralException(ErrorCode.LOAD_FAILED, text, null, thrown);
  }
}
