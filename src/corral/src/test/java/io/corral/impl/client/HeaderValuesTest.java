package io.corral.impl.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.MultiMap;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HeaderValuesTest {
  @Test
  void retryAfterIsSecondsOrADateByTheServersClock() {
    assertThat(pause("120")).contains(120L);
    assertThat(pause("Sun, 06 Nov 1994 08:51:37 GMT")).contains(120L);
    assertThat(pause("Sat, 05 Nov 1994 08:51:37 GMT")).contains(0L);
    assertThat(pause("-1")).isEmpty();
    assertThat(pause("soon")).isEmpty();
  }

  @Test
  void timeThatIsTooLongIsCutToOneThatCanBeCounted() {
    assertThat(pause("9".repeat(30))).contains((long) Integer.MAX_VALUE);
    assertThat(pause("Fri, 31 Dec 9999 23:59:59 GMT")).contains((long) Integer.MAX_VALUE);
  }

  private static Optional<Long> pause(String retryAfter) {
    return HeaderValues.retryAfter(
            MultiMap.caseInsensitiveMultiMap()
                .add("Date", "Sun, 06 Nov 1994 08:49:37 GMT")
                .add("Retry-After", retryAfter))
        .map(Duration::toSeconds);
  }
}
