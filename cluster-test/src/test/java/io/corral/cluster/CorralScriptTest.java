package io.corral.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import java.util.List;
import org.junit.jupiter.api.Test;

class CorralScriptTest {
  @Test
  void anArgumentInUtf8SurvivesThePosixLocale() {
    String script = Checkout.resolve("scripts/corral").toString();
    String url = "http://" + Ports.LOOPBACK + ":" + Ports.free();
    // The shell makes the bytes, which this JVM's own locale might not.
    String call = "LC_ALL=C exec \"$0\" get --url \"$1\" \"$(printf 'caf\\303\\251')\" 42";
    try (Processes processes = new Processes("script")) {
      Child corral = processes.start("corral", List.of("sh", "-c", call, script, url));

      assertThat(corral.awaitExit()).isEqualTo(2);
      assertThat(corral.output()).contains("cache name is \"café\"");
    }
  }
}
