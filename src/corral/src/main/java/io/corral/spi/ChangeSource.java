package io.corral.spi;

import io.corral.Corral;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A database's changes in the order of their commits, which one node at a time reads. {@linkplain
 * RunningNode#attach Attach} it on each node that could be that reader. Corral then bounds its lag
 * on every node, and brings {@link Corral#barrier} to it.
 */
public interface ChangeSource {
  /** The same on every node, and spelled as a cache's name is. */
  String name();

  /** While the source is further behind, the values that depend on it expire after this time. */
  Duration maxLag();

  /** The caches and tags of those values. */
  Invalidation dependents();

  /**
   * A text for each thing that it follows. To this node, a reader that lacks one of them is as good
   * as none.
   */
  Set<String> parts();

  /**
   * Succeeds once all that was committed before the call is invalidated, and fails if this node is
   * not the reader. It is called on the node's own thread, so it must not block.
   */
  Future<Void> barrier();

  /** The node, as its source sees it. Any thread may call it. */
  interface Attachment extends AutoCloseable {
    /**
     * What the last reader reported, or null if that is lost. It fails while this node could not
     * confirm an invalidation, and so should leave the reading to another.
     */
    Future<@Nullable String> checkpoint();

    /**
     * As {@link Corral#invalidate}, but its tags spare the absent values of caches that have no
     * tags of rows. It may fail with {@link ErrorCode#TOO_LARGE}.
     */
    Future<Void> invalidate(Invalidation rows);

    /**
     * Tells all nodes how far this one has got. Do so at least five times in each {@code maxLag}.
     *
     * @param behind every change that was committed longer ago than this is invalidated; null if
     *     that is not known yet
     * @param checkpoint a short text for the next reader
     */
    Future<Void> report(@Nullable Duration behind, String checkpoint);

    /** This node will read it no more. All nodes still bound its lag. */
    @Override
    void close();
  }
}
