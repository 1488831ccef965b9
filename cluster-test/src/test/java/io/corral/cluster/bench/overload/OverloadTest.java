package io.corral.cluster.bench.overload;

import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.Run;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("it takes every core, which would cost the other tests' nodes their leases")
class OverloadTest {
  /** The run throws for every fault. Its result is about speed, and is not looked at. */
  @Test
  void nodesOf256MegabytesStayUpAndAnswerRightly() throws IOException {
    try (Run run = new Run("overload", Arguments.parse(List.of("--quick")))) {
      new Overload().run(run);
    }
  }
}
