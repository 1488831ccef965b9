package io.corral.changes;

import io.corral.impl.config.Text;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Something about the server, the role or a table that waiting will not mend. */
final class Unfit extends SQLException {
  private static final long serialVersionUID = 1L;

  /** The message says what to do, and may be long: any SQL in it must reach the user whole. */
  Unfit(String message) {
    super(message);
  }

  static boolean isForbidden(SQLException failure) {
    return "42501".equals(failure.getSQLState());
  }

  /** The same failure as one of this kind, or null if it may pass. */
  static @Nullable Unfit of(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof Unfit unfit) {
        return unfit;
      } else if (cause instanceof CertificateException) {
        return new Unfit(
            "the server's certificate is not trusted: %s; caFile must name its authority"
                .formatted(Text.reason(cause)));
      } else if (cause instanceof IllegalArgumentException && failure instanceof SQLException) {
        // One of the PEM files.
        return new Unfit(Text.reason(cause));
      }
    }
    if (!(failure instanceof SQLException error)) {
      return null;
    }
    // Signing in, the database's name, no TLS or no password to give, and the host's name.
    boolean lasts =
        Objects.toString(error.getSQLState()).matches("28...|3D...|08004")
            || isForbidden(error)
            || reason(error).contains("could not be verified");
    return lasts ? new Unfit(reason(error)) : null;
  }

  /** One line about any failure. */
  static String reason(Throwable failure) {
    ServerErrorMessage said =
        failure instanceof PSQLException error ? error.getServerErrorMessage() : null;
    if (said != null) {
      return Text.reason(new SQLException(said.getMessage()));
    }
    return failure instanceof Unfit ? Objects.toString(failure.getMessage()) : Text.reason(failure);
  }
}
