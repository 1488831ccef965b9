package io.corral.outbox;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.corral.impl.config.Text;
import io.corral.impl.postgres.PostgresUrl;
import io.corral.impl.tls.HostCheck;
import io.vertx.core.Vertx;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import java.util.Map;
import java.util.concurrent.Callable;

/** Turns an outbox's options into the client's. */
final class Dialing {
  private Dialing() {}

  static PgConnectOptions optionsOf(OutboxOptions outbox) {
    PostgresUrl url = PostgresUrl.parse(requireNonNull(outbox.getUrl()));
    return new PgConnectOptions()
        .setHost(url.host().replaceAll("[\\[\\]]", ""))
        .setPort(url.port())
        .setDatabase(url.database())
        .setUser(outbox.getUser())
        .setPassword(requireNonNullElse(outbox.getPassword(), ""))
        // In place of the client's own: PgBouncer refuses extra_float_digits, and would leave
        // application_name on the server's session.
        .setProperties(Map.of("client_encoding", "UTF8"))
        // A pooler may take the server session away after each answer.
        .setPipeliningLimit(1)
        .setTracingPolicy(TracingPolicy.IGNORE)
        // The TLS options do the verifying. VERIFY_FULL would only refuse the JVM's authorities.
        .setSslMode(outbox.isTls() ? SslMode.REQUIRE : SslMode.DISABLE)
        .setSslOptions(tlsOf(outbox));
  }

  /** Refuses a file that cannot be used, on which the client would only hang. It blocks. */
  static void checkFiles(Vertx vertx, OutboxOptions outbox) {
    ClientSSLOptions tls = tlsOf(outbox);
    if (outbox.getCaFile() != null) {
      check("caFile", () -> tls.getTrustOptions().getTrustManagerFactory(vertx));
    }
    if (outbox.getCertFile() != null) {
      check("certFile or keyFile", () -> tls.getKeyCertOptions().getKeyManagerFactory(vertx));
    }
  }

  private static void check(String option, Callable<?> read) {
    try {
      read.call();
    } catch (Exception e) {
      throw new LastingFailure(option + " cannot be used: " + Text.reason(e));
    }
  }

  private static ClientSSLOptions tlsOf(OutboxOptions outbox) {
    ClientSSLOptions tls =
        new ClientSSLOptions().setTrustAll(false).setHostnameVerificationAlgorithm("HTTPS");
    String caFile = outbox.getCaFile();
    tls.setTrustOptions(
        HostCheck.around(caFile == null ? null : new PemTrustOptions().addCertPath(caFile), null));
    if (outbox.getCertFile() != null) {
      tls.setKeyCertOptions(
          new PemKeyCertOptions()
              .setCertPath(outbox.getCertFile())
              .setKeyPath(outbox.getKeyFile()));
    }
    return tls;
  }
}
