package io.corral.impl.read;

import static java.util.Objects.requireNonNull;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.LoadException;
import io.corral.LoaderFailure;
import io.corral.impl.config.Text;
import io.corral.impl.load.Origin;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** What callers are told when a load fails. */
final class LoadFailures {
  private LoadFailures() {}

  static Throwable explain(Reading reading, List<String> keys, Throwable failure) {
    if (failure instanceof Origin.Withdrawn || failure instanceof CorralException) {
      return failure;
    }
    // A page's failure repeats that of its part, and the page may be on the bus.
    String one = reading.options().isEventBus() ? Text.quote(keys.get(0)) : "a key";
    String which = keys.size() == 1 ? one : keys.size() + " keys";
    String context = "cache " + reading.cache() + " could not load " + which + ": ";
    if (!(failure instanceof Origin.Thrown)) {
      return new CorralException(ErrorCode.LOAD_FAILED, context + Text.reason(failure), failure);
    }
    Throwable cause = unwrap(requireNonNull(failure.getCause()));
    LoaderFailure thrown = describe(cause);
    // A nested read's failure names its own key. A word from each parent would bury it.
    String message =
        cause instanceof CorralException
            ? Text.reason(cause)
            : context + thrown.message() + kindOf(thrown);
    return new CorralException(ErrorCode.LOAD_FAILED, message, cause, thrown);
  }

  /** The JDK's futures wrap what their code has thrown. */
  private static Throwable unwrap(Throwable thrown) {
    Throwable cause = thrown.getCause();
    boolean wrapper = thrown instanceof CompletionException || thrown instanceof ExecutionException;
    return wrapper && cause != null ? cause : thrown;
  }

  private static LoaderFailure describe(Throwable cause) {
    String code = cause instanceof LoadException chosen ? chosen.code() : null;
    if (cause instanceof CorralException coded) {
      LoaderFailure nested = coded.loaderFailure();
      if (nested != null) {
        return nested;
      }
      code = coded.code().name();
    }
    return new LoaderFailure(cause.getClass().getName(), Text.reason(cause), code);
  }

  /** The class that Vert.x gives a future which was failed with a text tells nobody anything. */
  private static String kindOf(LoaderFailure thrown) {
    if (thrown.className().startsWith("io.vertx.core.impl.")) {
      return "";
    }
    return " (" + thrown.className() + (thrown.code() == null ? "" : ", " + thrown.code()) + ")";
  }
}
