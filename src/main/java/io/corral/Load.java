package io.corral;

import java.time.Duration;

/** What a {@link Loader} can say about the value that it is loading. */
public interface Load {

  /**
   * Lets {@link Corral#invalidateTag} reach this value. A tag is 1 to 256 bytes, and spans the
   * caches of the namespace. A value with more than 4,096 tags is returned but not stored.
   */
  Load tag(String tag);

  /**
   * Replaces the cache's {@code ttl} for this value; jitter still applies. For an absent value it
   * can only shorten {@code negativeTtl}.
   */
  Load ttl(Duration ttl);

  /**
   * Gives the result only to the caller whose load this is. Nothing is stored, and the other
   * callers that were waiting each load for themselves.
   */
  Load noStore();
}
