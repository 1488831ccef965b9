package io.corral.impl.vertx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.vertx.core.internal.VertxInternal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VertxVersionTest {
  @Test
  @EnabledIfSystemProperty(named = "vertx.version", matches = ".+")
  void testsRunOnTheVersionThatTheBuildNames() {
    assertThat(VertxInternal.version()).isEqualTo(System.getProperty("vertx.version"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"4.5.27", "5.0.0.CR8", "5.0.6"})
  void olderVertxIsRefusedByName(String version) {
    assertThatIllegalStateException()
        .isThrownBy(() -> VertxVersion.check(version))
        .withMessageContainingAll(version, "5.0.7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"5.0.7", "5.0.12", "5.1.0-SNAPSHOT", "5.2.3"})
  void laterVertxIsAccepted(String version) {
    assertThatNoException().isThrownBy(() -> VertxVersion.check(version));
  }
}
