package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import java.time.Duration;
import java.util.Locale;

/**
 * The measurements of the comparison, in their order. The trace comes early, as it warms the most
 * code.
 */
enum Contest {
  /** JMH warms each fork by itself. */
  HIT(0, 3),
  NESTED(0, 3),
  BEAN(0, 3),
  TRACE(75, 5),
  REDIS(12, 5),
  LARGE(3, 5),
  STAMPEDE(10, 5),
  INVALIDATE(12, 5),
  FAR_TRACE(12, 5),
  FAR_INVALIDATE(5, 5);

  private final int warmUpSeconds;
  private final int rounds;

  Contest(int warmUpSeconds, int rounds) {
    this.warmUpSeconds = warmUpSeconds;
    this.rounds = rounds;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The most that one contender spends on rounds that are not counted. */
  Duration longestWarmUp() {
    return Duration.ofSeconds(warmUpSeconds);
  }

  int rounds() {
    return rounds;
  }

  boolean isLocalHit() {
    return this == HIT || this == NESTED || this == BEAN;
  }

  boolean needsTrace() {
    return this == TRACE || this == FAR_TRACE;
  }

  /** Whether Redis and the nodes are as far from each other as in different zones. */
  boolean isFar() {
    return this == FAR_TRACE || this == FAR_INVALIDATE;
  }

  /** The libraries' classpaths have no profiler, and JMH runs its own forks. */
  boolean profiles(Contender contender) {
    return !isLocalHit() && takes(contender) && !contender.isLibrary();
  }

  /** Whether a {@link Ratio} needs the contender's figure. */
  boolean isInARatio(Contender contender) {
    return switch (contender) {
      case CORRAL, FLOOR -> true;
      case ALONE -> this == INVALIDATE;
      case JETCACHE, REDISSON -> this == HIT;
      case RECIPE -> this == REDIS || needsTrace();
    };
  }

  boolean takes(Contender contender) {
    return switch (this) {
      // No message passes between the nodes, so the transport makes no difference.
      case HIT, NESTED, BEAN, REDIS, LARGE -> contender != Contender.ALONE;
      case TRACE, FAR_TRACE -> contender != Contender.ALONE && contender != Contender.FLOOR;
      case STAMPEDE -> contender != Contender.FLOOR;
      // No peer confirms an invalidation.
      case INVALIDATE -> contender == Contender.ALONE || FAR_INVALIDATE.takes(contender);
      case FAR_INVALIDATE -> contender == Contender.CORRAL || contender == Contender.FLOOR;
    };
  }
}
