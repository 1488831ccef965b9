package io.corral.impl.tier;

import io.corral.impl.coherence.Scopes;
import io.corral.impl.value.Inheritance;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Stored;

/**
 * Rule 9: whether one cache's loaders tag their values with rows. If they may, any change to a row
 * could bring an absent value into being. If they do not, a busy table must not cost the cache its
 * absent values. Use it on the loop.
 */
public final class RowTags {
  private static final Inheritance OF_ANY_ROW =
      new Inheritance(
          new long[] {Scopes.UNKNOWN_ROWS}, Long.MAX_VALUE, Stored.Trust.FULL, false, true);

  private boolean seenWithout;
  private boolean seenWith;

  RowTags() {}

  /** Adds the rows that the loader has not named, if there may be any. */
  public Inheritance complete(Loaded loaded, Inheritance inherited) {
    boolean unknown = loaded.content() == null && loaded.tags().isEmpty();
    return unknown && (seenWith || !seenWithout) ? inherited.and(OF_ANY_ROW) : inherited;
  }

  /**
   * Learns from a value of any source. One that was written, or made from others, may lack its own
   * tags.
   */
  void learnFrom(Stored stored) {
    for (String tag : stored.tags()) {
      seenWith |= mayNameRows(tag);
    }
    seenWithout |= stored.content() != null && stored.inherited().length == 0;
  }

  /** A tag with no colon may be the name of a table. */
  private static boolean mayNameRows(String tag) {
    return tag.indexOf(':') < 0 || Scopes.tableOf(tag) != null;
  }
}
