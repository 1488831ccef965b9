package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import java.util.Locale;

/**
 * The five measurements of the comparison, in their order. The trace comes early, as it warms the
 * most code.
 */
enum Contest {
  /** JMH warms each fork by itself. */
  HIT(0),
  TRACE(14),
  REDIS(3),
  STAMPEDE(2),
  INVALIDATE(10);

  private final int warmups;

  Contest(int warmups) {
    this.warmups = warmups;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The rounds that are run first and not counted. */
  int warmups() {
    return warmups;
  }

  /** The libraries' classpaths have no profiler, and JMH runs its own forks. */
  boolean profiles(Contender contender) {
    return this != HIT && takes(contender) && !contender.isLibrary();
  }

  boolean takes(Contender contender) {
    return switch (this) {
      // No message passes between the nodes, so the transport makes no difference.
      case HIT, REDIS -> contender != Contender.ALONE;
      case TRACE -> contender != Contender.ALONE && contender != Contender.FLOOR;
      case STAMPEDE -> contender != Contender.FLOOR;
      // No peer confirms an invalidation.
      case INVALIDATE ->
          contender == Contender.CORRAL
              || contender == Contender.ALONE
              || contender == Contender.FLOOR;
    };
  }
}
