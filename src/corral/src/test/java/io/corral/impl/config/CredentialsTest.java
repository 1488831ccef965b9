package io.corral.impl.config;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.NumericChars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialsTest {
  private static final String[] FORMS = {
    "cannot reach postgresql://shop:%s@db:5432/shop",
    "cannot reach redis://:%s@cache",
    "cannot reach https://shop:%s...",
    "GET https://api.example/items?sig=%s failed",
    "Server=db;Pwd=%s;Database=shop",
    "host=db password='%s x' refused",
    "sent Authorization: Bearer %s",
    "got {\"access_token\": \"%s\"}",
    "X-Api-Key: %s is unknown"
  };

  @Property(seed = "1", tries = 100)
  void secretIsMaskedInEveryUsualForm(
      @ForAll @AlphaChars @NumericChars @Chars({'-', '_', '+', '='}) @StringLength(max = 40)
          String end) {
    for (String form : FORMS) {
      String masked = Credentials.mask(form.formatted("hunter22" + end + "zzz"));

      assertThat(masked).contains("***").doesNotContain("hunter", "zzz");
      assertThat(Credentials.mask(masked)).isEqualTo(masked);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://127.0.0.1:6379: Connection refused: /127.0.0.1:6379",
        "password authentication failed for user \"corral\"",
        "cache token could not load \"ann@example.org\": the origin answered 401",
        "redis://cache:6379 requires a password; set it in the redis option"
      })
  void causeWithoutASecretStaysWhole(String cause) {
    assertThat(Credentials.mask(cause)).isEqualTo(cause);
  }
}
