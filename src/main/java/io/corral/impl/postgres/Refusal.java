package io.corral.impl.postgres;

import io.corral.impl.config.Text;
import io.vertx.pgclient.PgException;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;

/** A failure that waiting will not mend. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** An undefined table, column or schema. */
  private static final Set<String> MISSING = Set.of("42P01", "42703", "3F000");

  /** The classes of SQLSTATE for signing in, the database's name, and privileges. */
  private static final Set<String> LASTING = Set.of("28", "3D", "42");

  Refusal(String message) {
    super(message, null, false, false);
  }

  /** Words a failure so that it says what to do. The result is a refusal unless it may pass. */
  static Throwable explain(Throwable failure) {
    if (failure instanceof PgException error) {
      String said = error.getErrorMessage();
      if (MISSING.contains(error.getSqlState())) {
        return new Refusal(said + "; run conf/outbox.sql in that database and schema");
      }
      return LASTING.contains(error.getSqlState().substring(0, 2)) ? new Refusal(said) : failure;
    }
    // For these the client has only words.
    String said = Text.reason(failure);
    if (said.contains("does not handle SSL")) {
      return new Refusal("tls is on, but the server does not offer it");
    }
    if (said.equals("SSL handshake failed")) {
      // No refusal: a proxy whose server is down looks the same.
      return new SSLHandshakeException(
          "the TLS handshake failed; unless the server hung up, its certificate is not for this"
              + " host, or caFile must name its authority");
    }
    return failure instanceof IllegalArgumentException
        ? new Refusal("the server wants a password: " + said)
        : failure;
  }
}
