package io.corral.impl.load;

import io.corral.impl.value.Content;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** What a read needs of a cache's write-behind queue. */
public interface QueueLookup {
  /** Looks for the key's latest write that the origin may lack. */
  Future<Look> find(String key);

  /**
   * What the queue held.
   *
   * @param empty whether it had no write of any key
   */
  record Look(boolean empty, @Nullable Pending write) {}

  /**
   * A queued write.
   *
   * @param version that of the cache on the node that took it
   * @param content null for a removal
   */
  record Pending(int version, @Nullable Content content) {}
}
