package io.corral.impl.value;

/** What only a {@link Copy} past its time needs. Only the loop uses it. */
final class Decline {
  long softenedAt = Long.MAX_VALUE;
  long pause;
  long retryAt;
}
