package io.corral.cluster.chaos;

import io.corral.cluster.nodes.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** More traffic for a trial, on a cache of its own. */
interface Sideline {
  /** Starts it on those of these healthy nodes that do not have it. */
  void start(List<Program> nodes, Path history, Random random);

  /** Returns a wait for as much work, counted from now, as the checker requires after a fault. */
  Runnable expectWork();

  /** Whether it must be stopped for this fault. */
  default boolean sitsOut(Fault fault) {
    return false;
  }

  /** Returns once every call has ended, and all that was queued has been delivered. */
  void stop();
}
