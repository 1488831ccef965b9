package io.corral.outbox;

import static io.corral.outbox.Database.row;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Authority;
import io.corral.testing.Await;
import io.corral.testing.Certificates;
import io.vertx.core.net.NetServer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Relays on a real PostgreSQL with TLS. */
@Tag("slow")
class OutboxTlsTest extends OnPostgres {
  private static final String UNTRUSTED = "the server's certificate is not trusted";

  @TempDir static Path directory;
  private static Authority authority;
  private static Certificates valid;
  private static Certificates stranger;

  @BeforeAll
  static void issueCertificates() throws Exception {
    authority = new Authority(directory);
    valid = authority.issue("postgres", "");
    stranger = Certificates.create(directory);
  }

  @Test
  void certificateThatIsNotTrustedStopsTheStart() throws Exception {
    restartWith(valid);
    String otherName = trusting().getUrl().replace("127.0.0.1", "localhost");

    assertThat(stage.refusal(database.options().setTls(true))).contains(UNTRUSTED, "caFile");
    assertThat(stage.refusal(trusting().setCaFile("" + stranger.certFile()))).contains(UNTRUSTED);
    assertThat(stage.refusal(trusting().setUrl(otherName))).contains(UNTRUSTED, "localhost");
    assertThat(stage.refusal(trusting().setUrl(otherName).setRelay(false))).contains(UNTRUSTED);
    assertThat(stage.refusal(trusting().setCaFile(directory + "/none.pem"))).contains("none.pem");

    restartWith(authority.issue("expired", "-startdate -9d -validity 1"));
    assertThat(stage.refusal(trusting())).contains(UNTRUSTED, "validity");
  }

  @Test
  void certificateThatTheServerDoesNotTrustStopsTheStart() throws Exception {
    restartWith(valid);
    Certificates expired = authority.issue("lapsed", "-startdate -9d -validity 1");

    assertThat(stage.refusal(presenting(expired))).contains("certFile");
  }

  @Test
  void serverThatHangsUpInTheHandshakeIsWaitedFor() {
    NetServer proxy =
        result(
            stage
                .vertx
                .createNetServer()
                .connectHandler(
                    socket ->
                        socket.handler(asked -> socket.handler(hello -> socket.close()).write("S")))
                .listen(0, "127.0.0.1"));

    stage.deploy(trusting().setUrl("postgresql://127.0.0.1:" + proxy.actualPort() + "/shop"));

    stage.awaitLog("cannot be used");
    assertThat(stage.log.lines()).noneMatch(line -> line.contains(UNTRUSTED));
  }

  @Test
  void relayStartsWithoutPostgresAndUsesItOnlyOnceItsCertificateIsTrusted() throws IOException {
    stage.outdate("a");
    database.insert(row("a"));
    postgres.crash();
    stage.deploy(presenting(valid));
    stage.awaitLog("cannot be used");
    assertThat(stage.meter("backlog")).isNaN();
    assertThat(stage.meter("errors", "kind", "postgres")).isPositive();

    restartWith(stranger);
    double errors = stage.meter("errors", "kind", "postgres");
    Await.until(
        () -> assertThat(stage.meter("errors", "kind", "postgres")).isGreaterThan(errors + 1));
    assertThat(database.waiting()).hasSize(1);

    restartWith(valid);
    database.awaitDrained();
    assertThat(stage.read("a")).isEqualTo("new");
    stage.awaitMeter(0, "backlog");
    assertThat(
            database.column(
                "SELECT client_dn FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'corral-outbox'"))
        .containsOnly("/CN=postgres");
  }

  private void restartWith(Certificates certificates) throws IOException {
    postgres.crash();
    postgres.start(certificates, authority.caFile());
    database.reconnect();
  }

  private OutboxOptions trusting() {
    return database.options().setTls(true).setCaFile(authority.caFile().toString());
  }

  private OutboxOptions presenting(Certificates own) {
    return trusting().setCertFile(own.certFile().toString()).setKeyFile(own.keyFile().toString());
  }
}
