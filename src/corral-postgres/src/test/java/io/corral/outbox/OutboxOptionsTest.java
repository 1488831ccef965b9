package io.corral.outbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.vertx.core.json.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboxOptionsTest {

  @Test
  void passwordInTheUrlIsTakenOutAndNeverShown() {
    OutboxOptions options = new OutboxOptions().setUrl("postgres://corral:s3c@r+t%3F@[::1]/shop");

    assertThat(options.getUser()).isEqualTo("corral");
    assertThat(options.getPassword()).isEqualTo("s3c@r+t?");
    assertThat(options.getUrl()).isEqualTo("postgresql://[::1]:5432/shop");
    assertThat(options.toJson().encode()).doesNotContain("s3c");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new OutboxOptions(options.toJson()))
        .withMessageStartingWith("password was masked");
  }

  @Test
  void everyOptionSurvivesJsonAndCopying() {
    JsonObject json =
        new JsonObject(
            """
            {"url": "postgresql://db:5433/shop", "user": "u", "schema": "Blog", "tls": true,
             "caFile": "a", "certFile": "b", "keyFile": "c", "pollInterval": "5s", "relay": false}
            """);

    assertThat(new OutboxOptions(new OutboxOptions(json)).check().toJson()).isEqualTo(json);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table        | t                                    | table is unknown
          url          | mysql://u:s3cret@db/shop             | url is not a PostgreSQL URL
          url          | postgresql://u:s3cret@db             | url is not a PostgreSQL URL
          url          | postgresql://db/shop?password=s3cret | url has a ?
          url          | postgresql://u:s3cret%@db/shop       | url has a stray %
          url          | postgresql://u:s3cret@db:0/shop      | url port is 0
          url          | postgresql://db/shop                 | user is missing
          schema       | a".t; DROP TABLE t; --               | schema is "a
          pollInterval | 0                                    | pollInterval is 0
          caFile       | ca.pem                               | tls is off
          certFile     | cert.pem                             | certFile and keyFile go together
          relay        | sometimes                            | relay is sometimes
          """)
  void senselessOptionIsRefusedByName(String name, String value, String message) {
    JsonObject json = JsonObject.of("url", "postgresql://u:s3cret@db/shop").put(name, value);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> new OutboxOptions(json).check())
        .withMessageStartingWith(message)
        .withMessageNotContaining("s3cret");
  }
}
