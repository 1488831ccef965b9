package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the command line does without a node. */
class CommandLineTest {
  private final Cli corral = Cli.alone();

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "get",
        "put",
        "invalidate",
        "inspect",
        "status",
        "top",
        "mode",
        "warm",
        "check",
        "savings",
        "dead-letters list",
        "dead-letters retry",
        "dead-letters discard"
      })
  void everyCommandHasHelpAndDocs(String command) throws IOException {
    assertThat(corral.ok((command + " --help").split(" ")).out())
        .contains("Usage: corral " + command, "--json");
    assertThat(Files.readString(Path.of("docs/cli.md"))).contains("`" + command);
  }

  @Test
  void everyExitStatusIsInTheHelpAndTheDocs() throws IOException {
    String help = String.join(" ", corral.ok("--help").lines());
    String docs = Files.readString(Path.of("docs/cli.md"));

    Exit.meanings()
        .forEach(
            (status, meaning) -> {
              assertThat(help).contains(status + " " + meaning);
              assertThat(docs).contains("| " + status + " | " + meaning);
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          get page                                    | KEY
          get a/b 1                                   | cache name is "a/b"
          get page 1 --timeout 5                      | --timeout is "5"
          get page 1 --ca-file ca.pem                 | use https
          put page 1                                  | give one of
          put page 1 2 --remove                       | give one of
          put page 1 --file nowhere                   | --file nowhere: no such file
          invalidate                                  | give CACHE
          invalidate page                             | give CACHE
          invalidate page --tag sale                  | give CACHE
          invalidate page 1 --all                     | give CACHE
          invalidate --all --tag sale                 | give CACHE
          mode bypass                                 | either CACHE or --all
          mode bypass page --all                      | either CACHE or --all
          mode off page                               | no-election
          top --limit 21                              | from 1 to 20
          dead-letters                                | subcommand
          dead-letters discard page                   | either KEY or --all
          dead-letters discard page 1 --all           | either KEY or --all
          savings --origin-cost 5                     | --redis-cost
          savings --origin-cost 1,200 --redis-cost 5  | --origin-cost is "1,200"
          savings --origin-cost 1 --redis-cost=-5     | --redis-cost is "-5"
          """)
  void aMistakeIsNamedAndNothingIsSent(String command, String message) {
    assertThat(corral.run(command.split(" ")).failure(2)).contains(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--token hunter2",
        "--token=hunter2",
        "--token-file hunter2",
        "--url http://me:hunter2@127.0.0.1"
      })
  void aSecretInAnArgumentIsRefusedButNotShown(String options) {
    assertThat(corral.run(("status " + options).split(" ")).failure(2)).doesNotContain("hunter2");
  }

  @Test
  void aMalformedTokenIsRefusedButNotShown() {
    assertThat(corral.with("CORRAL_TOKEN", "hunter2\n").run("status").failure(2))
        .startsWith("CORRAL_TOKEN must")
        .doesNotContain("hunter2");
  }

  @Test
  void aNodeThatIsNotRunningIsNamed() {
    Cli.Run run = corral.run("status", "--json");

    assertThat(run.failure(6))
        .startsWith("cannot connect to " + corral.environment().get("CORRAL_URL"));
    assertThat(run.json().getString("code")).isEqualTo("UNREACHABLE");
  }

  @Test
  void anArgumentThatTheLocaleMayHaveChangedIsNotTrusted() {
    assertThat(Main.mayBeChanged("café", "UTF-8")).isFalse();
    assertThat(Main.mayBeChanged("cafe", "ANSI_X3.4-1968")).isFalse();
    assertThat(Main.mayBeChanged("cafÃ©", "ISO-8859-1")).isTrue();
    assertThat(corral.run("get", "page", "caf\uFFFD").failure(2))
        .contains("cannot be read exactly");
  }

  @Test
  void checkPassesAGoodFileWithoutListeningOrConnecting() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      Cli.Run run =
          check(
              corral.with("PORT", "" + taken.getLocalPort()),
              """
              namespace: shop
              redis: redis://127.0.0.1:${PORT}
              http: {port: "${PORT}"}
              caches: {page: {ttl: 1m}}
              """);

      assertThat(run.exits(0).out()).endsWith("is valid. Caches: page\n");
      taken.setSoTimeout(1);
      assertThatThrownBy(taken::accept).isInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void checkNamesTheFirstMistake() throws IOException {
    assertThat(check(corral, "caches: {page: {ttl: 300}}").failure(1))
        .contains("node.yaml: caches.page.ttl");
    assertThat(check(corral, "namespace: '${UNSET}'").failure(1)).contains("UNSET");
    assertThat(check(corral, "http: {host: 'localhost:80'}").failure(1)).contains("without a port");
  }

  @Test
  void checkTakesAHostNameForOneOffLoopback() throws IOException {
    assertThat(check(corral, "http: {host: cache.invalid, token: t}").exits(0).out())
        .contains("cache.invalid was not looked up");
    assertThat(check(corral, "http: {host: cache.invalid}").failure(1))
        .contains("token is missing", "cache.invalid");
    check(corral, "http: {host: localhost}").exits(0);
  }

  private Cli.Run check(Cli cli, String yaml) throws IOException {
    return cli.run("check", Files.writeString(directory.resolve("node.yaml"), yaml).toString());
  }
}
