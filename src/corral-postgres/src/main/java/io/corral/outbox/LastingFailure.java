package io.corral.outbox;

import io.corral.impl.config.Text;
import io.vertx.pgclient.PgException;
import java.security.cert.CertificateException;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** A failure that waiting will not mend. */
final class LastingFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** An undefined table, column or schema. */
  private static final Set<String> MISSING = Set.of("42P01", "42703", "3F000");

  /** The classes of SQLSTATE for signing in, the database's name, and privileges. */
  private static final Set<String> LASTING = Set.of("28", "3D", "42");

  /** PgBouncer gives all its errors one SQLSTATE, so only their words tell the same faults. */
  private static final Pattern LASTING_AT_A_POOLER =
      Pattern.compile(
          "authentication failed|no such (user|database)|login rejected"
              + "|(SSL|certificate) required|certificate name mismatch");

  private static final Pattern CERTIFICATE_ALERT =
      Pattern.compile("Received fatal alert: (unknown_ca|\\w*certificate)");

  LastingFailure(String message) {
    super(message, null, false, false);
  }

  /** Words a failure so that it says what to do. The result is a refusal unless it may pass. */
  static Throwable explain(Throwable failure) {
    if (failure instanceof PgException error) {
      String said = error.getErrorMessage();
      if (MISSING.contains(error.getSqlState())) {
        return new LastingFailure(said + "; run conf/outbox.sql in that database and schema");
      }
      boolean lasts =
          LASTING.contains(error.getSqlState().substring(0, 2))
              || LASTING_AT_A_POOLER.matcher(said).find();
      return lasts ? new LastingFailure(said) : failure;
    }
    // For these the client has only words.
    String said = Text.reason(failure);
    if (said.contains("does not handle SSL")) {
      return new LastingFailure("tls is on, but the server does not offer it");
    }
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertificateException) {
        return new LastingFailure(
            "the server's certificate is not trusted: "
                + Text.reason(cause)
                + "; it must be in date and for the url's host, and caFile must name its authority");
      }
      if (cause instanceof SSLException && CERTIFICATE_ALERT.matcher(Text.reason(cause)).find()) {
        return new LastingFailure(
            "the server wants a certFile that it trusts: " + Text.reason(cause));
      }
    }
    return failure instanceof IllegalArgumentException
        ? new LastingFailure("the server wants a password: " + said)
        : failure;
  }
}
