package io.corral.impl.redis;

import static java.util.Map.entry;

import io.corral.impl.coherence.Log;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Text;
import io.vertx.core.file.FileSystemException;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells Redis's errors apart, and words them for the person who has to mend the cause. */
final class RedisErrors {
  private static final String NEEDS_PASSWORD = "requires a password; set it in the redis option";
  private static final String SHARDED =
      "takes no command on keys of several slots; set redis.type to cluster";

  /** Replies that waiting cannot mend, by how they start. An empty meaning quotes the reply. */
  private static final Map<String, String> REFUSALS =
      Map.ofEntries(
          entry("WRONGPASS", "refused the user or password; check the redis option"),
          entry("NOAUTH", NEEDS_PASSWORD),
          entry("ERR Protocol error: unauthenticated", NEEDS_PASSWORD),
          entry(
              "ERR This instance has cluster support disabled",
              "is no Redis Cluster; check redis.type"),
          entry("ERR No such master", "watches no primary of that name; check redis.masterName"),
          entry("CROSSSLOT", SHARDED),
          entry("ERR CROSSSLOT", SHARDED),
          entry("NOPERM", ""),
          entry("DENIED", ""),
          entry("ERR AUTH", ""),
          entry("ERR DB index", ""),
          entry("ERR SELECT", ""),
          entry("ERR unknown command", ""),
          entry("REFUSED", ""));

  /** Redis names the script in an error that it raises, and check.lua does so in its own. */
  private static final Pattern IN_SCRIPT = Pattern.compile("user_script| fails in a script: ");

  /** Troubles that pass. Inside a script, Redis 6 puts its own words before the code. */
  private static final Pattern PASSING =
      Pattern.compile(
          "\\b(OOM|LOADING|BUSY|MISCONF|READONLY|MASTERDOWN|NOREPLICAS|CLUSTERDOWN|TRYAGAIN)\\b"
              + "|max number of clients|cluster is down|non local key|Script killed");

  /** What follows quotes the command's arguments, which may be a value or a password. */
  private static final String ARGUMENTS = ", with args beginning with";

  private RedisErrors() {}

  /** Whether Redis's reply starts with these words, such as {@code NOSCRIPT}. */
  static boolean is(Throwable failure, String code) {
    return replyOf(failure).startsWith(code + " ");
  }

  /** Inside a script, Redis 6 puts its own words before the code. */
  static boolean isFull(Throwable failure) {
    return replyOf(failure).contains("OOM command not allowed");
  }

  static boolean isFromReplica(Throwable failure) {
    return replyOf(failure).contains("READONLY ") || replyOf(failure).contains("MASTERDOWN ");
  }

  /** Whether Redis said no, and gave no reason that is known to pass. */
  static boolean isRejection(Throwable failure) {
    return failure instanceof Log.Refusal
        || (is(failure, "ERR") && !PASSING.matcher(replyOf(failure)).find());
  }

  /** Whether an ACL forbids the command or its channel, or the server does not have it. */
  static boolean forbidsCommand(Throwable failure) {
    return is(failure, "NOPERM") || (is(failure, "ERR") && isRejection(failure));
  }

  /** What Redis itself said, or else the message of the network's failure. */
  static String replyOf(Throwable failure) {
    boolean explained = failure instanceof PassingFailure || failure instanceof Log.Refusal;
    return Text.reason(explained && failure.getCause() != null ? failure.getCause() : failure);
  }

  /** Returns null for replies that are no trouble, such as a redirection. */
  static @Nullable RedisEvent kindOf(Request request, Throwable failure) {
    if (is(failure, "MOVED")
        || is(failure, "ASK")
        || is(failure, "CLOSED")
        || is(failure, "NOINFO")) {
      return null;
    }
    // A node goes on without pub/sub, and its status says so.
    if (List.of(Command.PUBLISH, Command.SPUBLISH).contains(request.command())
        && forbidsCommand(failure)) {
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
    if (reply.contains(ARGUMENTS)) {
      return explain(url, new ShortenedReply(reply.substring(0, reply.indexOf(ARGUMENTS))));
    }
    for (Map.Entry<String, String> known : REFUSALS.entrySet()) {
      if (reply.startsWith(known.getKey())) {
        String meaning = known.getValue().isEmpty() ? "answered " + reply : known.getValue();
        return new Log.Refusal(url + " " + meaning, failure);
      }
    }
    if (IN_SCRIPT.matcher(reply).find() && !PASSING.matcher(reply).find()) {
      return new Log.Refusal(url + " answered " + reply, failure);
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
    return new PassingFailure(url + ": " + reply, failure);
  }

  /** Whether Redis itself gave this answer, rather than the network failing. */
  static boolean isReply(Throwable explained) {
    return explained.getCause() instanceof Response
        || explained.getCause() instanceof ShortenedReply;
  }

  /** A reply without the arguments that it quoted, which may be values or secrets. */
  private static final class ShortenedReply extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ShortenedReply(String text) {
      super(text, null, false, false);
    }
  }

  /** A failure that may pass. */
  private static final class PassingFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    PassingFailure(String message, Throwable cause) {
      super(message, cause, false, false);
    }
  }
}
