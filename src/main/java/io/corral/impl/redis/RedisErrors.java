package io.corral.impl.redis;

import io.corral.impl.coherence.Log;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Text;
import io.vertx.core.file.FileSystemException;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells Redis's errors apart, and words them for the person who has to mend the cause. */
final class RedisErrors {
  private static final String NEEDS_PASSWORD = "requires a password; set it in the redis option";

  /** Replies that waiting cannot mend, by how they start. An empty meaning quotes the reply. */
  private static final Map<String, String> REFUSALS =
      Map.of(
          "WRONGPASS", "refused the user or password; check the redis option",
          "NOAUTH", NEEDS_PASSWORD,
          "ERR Protocol error: unauthenticated", NEEDS_PASSWORD,
          "ERR This instance has cluster support disabled", "is no Redis Cluster; check redis.type",
          "ERR No such master", "watches no primary of that name; check redis.masterName",
          "NOPERM", "",
          "ERR AUTH", "",
          "ERR DB index", "",
          "ERR The user executing the script", "",
          "REFUSED", "");

  private RedisErrors() {}

  /** Whether Redis's reply starts with these words, such as {@code NOSCRIPT}. */
  static boolean is(Throwable failure, String code) {
    return replyOf(failure).startsWith(code + " ");
  }

  /** Inside a script, Redis 6 puts its own words before the code. */
  static boolean isFull(Throwable failure) {
    return replyOf(failure).contains("OOM command not allowed");
  }

  /** What Redis itself said, or else the message of the network's failure. */
  static String replyOf(Throwable failure) {
    boolean explained = failure instanceof Failure || failure instanceof Log.Refusal;
    return Text.reason(explained && failure.getCause() != null ? failure.getCause() : failure);
  }

  /** Returns null for a redirection, or a wait for the failover overlap, which are no trouble. */
  static @Nullable RedisEvent kindOf(Request request, Throwable failure) {
    if (is(failure, "MOVED") || is(failure, "ASK") || is(failure, "CLOSED")) {
      return null;
    }
    if (is(failure, "NOSCRIPT")) {
      return RedisEvent.SCRIPT_MISSING;
    }
    if (isFull(failure)) {
      return RedisEvent.FULL;
    }
    boolean script = List.of(Command.EVALSHA, Command.EVAL).contains(request.command());
    return script ? RedisEvent.SCRIPT_ERROR : RedisEvent.ERROR;
  }

  static Throwable explain(RedisUrl url, Throwable failure) {
    String reply = Text.reason(failure);
    for (Map.Entry<String, String> known : REFUSALS.entrySet()) {
      if (reply.startsWith(known.getKey())) {
        String meaning = known.getValue().isEmpty() ? "answered " + reply : known.getValue();
        return new Log.Refusal(url + " " + meaning, failure);
      }
    }
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertificateException
          || cause instanceof FileSystemException
          || Text.reason(cause).contains("fatal alert")) {
        return new Log.Refusal(
            url
                + " cannot be used over TLS; check its host name, caFile, certFile and keyFile: "
                + Text.reason(cause),
            failure);
      }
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
