package io.corral.cluster.bench.contenders;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.locks.LockSupport;

/** Microseconds on the wall clock, which is the only one that all JVMs of a machine share. */
public final class Moment {
  private Moment() {}

  public static long now() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  public static void await(long moment) {
    for (long left = moment - now(); left > 0; left = moment - now()) {
      LockSupport.parkNanos(left * 1000);
    }
  }
}
