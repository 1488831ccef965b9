package io.corral.impl.outbox;

import io.corral.Invalidation;
import java.util.UUID;

/** A row of the outbox that has been read. */
public sealed interface OutboxRow {
  UUID id();

  /** One that holds an invalidation, in so many bytes of JSON. */
  record Valid(UUID id, Invalidation invalidation, int bytes) implements OutboxRow {}

  /** One that holds none. Its revision differs after any change to it. */
  record Malformed(UUID id, String revision, String reason) implements OutboxRow {}
}
