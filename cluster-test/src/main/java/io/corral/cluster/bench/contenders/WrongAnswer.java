package io.corral.cluster.bench.contenders;

import org.jspecify.annotations.Nullable;

/** A read failed, or gave something other than what the origin has. */
final class WrongAnswer extends IllegalStateException {
  private static final long serialVersionUID = 1;

  WrongAnswer(String key, @Nullable Object item, @Nullable Throwable failure) {
    super(
        "the read of " + key + " gave " + (item == null ? failure : "%.80s".formatted(item)),
        failure);
  }
}
