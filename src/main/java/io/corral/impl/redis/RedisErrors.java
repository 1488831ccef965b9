package io.corral.impl.redis;

import static java.util.Objects.requireNonNull;

import io.corral.impl.coherence.Log;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Text;

/** Tells Redis's errors apart, and words them for the person who has to mend the cause. */
final class RedisErrors {
  private RedisErrors() {}

  /** Whether Redis answered with this error code, such as {@code NOSCRIPT}. */
  static boolean is(Throwable failure, String code) {
    return replyOf(failure).startsWith(code + " ");
  }

  /** What Redis itself said, or else the message of the network's failure. */
  static String replyOf(Throwable failure) {
    return Text.reason(failure instanceof Failure ? requireNonNull(failure.getCause()) : failure);
  }

  static RedisEvent kindOf(Throwable failure) {
    if (is(failure, "NOSCRIPT")) {
      return RedisEvent.SCRIPT_MISSING;
    }
    return is(failure, "OOM") ? RedisEvent.FULL : RedisEvent.ERROR;
  }

  static Throwable explain(RedisUrl url, Throwable failure) {
    String reply = Text.reason(failure);
    if (is(failure, "WRONGPASS")) {
      return new Log.Refusal(url + " refused the user or password; check the redis option");
    }
    if (is(failure, "NOAUTH") || reply.startsWith("ERR Protocol error: unauthenticated")) {
      return new Log.Refusal(url + " requires a password; set it in the redis option");
    }
    if (is(failure, "REFUSED")) {
      return new Log.Refusal(url + ": " + reply.substring("REFUSED ".length()));
    }
    if (is(failure, "NOPERM")
        || reply.startsWith("ERR AUTH")
        || reply.startsWith("ERR DB index")
        || reply.startsWith("ERR The user executing the script")) {
      return new Log.Refusal(url + " refused: " + reply);
    }
    return new Failure(url + ": " + reply, failure);
  }

  /** A failure that may pass. */
  private static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(String message, Throwable cause) {
      super(message, cause, false, false);
    }
  }
}
