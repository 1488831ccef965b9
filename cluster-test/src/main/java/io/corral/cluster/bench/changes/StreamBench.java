package io.corral.cluster.bench.changes;

import io.corral.cluster.bench.harness.Run;
import java.sql.SQLException;
import java.util.List;

/** Measures the change stream against each of its goals, on one {@link ChangeRig}. */
public final class StreamBench {
  private StreamBench() {}

  public static boolean run(Run run) {
    System.err.println("This takes about four minutes.");
    try (ChangeRig rig = new ChangeRig(run)) {
      // The writers go first, since they warm the nodes.
      List<Boolean> met =
          List.of(
              WritersCost.compare(run, rig),
              WritersCost.outrun(run, rig),
              Latency.run(run, rig),
              LargeTransaction.run(run, rig));
      return !met.contains(false);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
