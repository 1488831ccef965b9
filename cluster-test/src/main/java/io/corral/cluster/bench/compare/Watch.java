package io.corral.cluster.bench.compare;

import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Looks on at the timed part of a round, and not at its preparation or its checks. */
interface Watch {
  Watch NONE =
      new Watch() {
        @Override
        public <T> T during(Supplier<T> work, ToLongFunction<T> operations) {
          return work.get();
        }
      };

  /** Does the work, whose result tells how many operations it was. */
  <T> T during(Supplier<T> work, ToLongFunction<T> operations);
}
