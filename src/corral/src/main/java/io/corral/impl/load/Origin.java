package io.corral.impl.load;

import io.corral.impl.coherence.Position;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.memory.Incoming;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A loader of any kind, as the loop sees it. */
public interface Origin {

  /** Whether there is a loader to call. Undeploying a verticle withdraws its loaders. */
  boolean isAvailable();

  /** Whether it may only be called while its read waits, and so never in the background. */
  default boolean isPerCall() {
    return false;
  }

  /** Whether its read would rather call it than be given the failure of another's load. */
  default boolean failsAlone() {
    return false;
  }

  /**
   * Set if it may see the origin as it was at that position, and not as it is when it is called.
   */
  default @Nullable Position asOf() {
    return null;
  }

  /** Whether one call may have more than one request. */
  boolean takesBatches();

  /**
   * Calls the loader, off the loop. The future completes on the loop when the loader really ends,
   * with a result for each request in order, or fails with {@link Withdrawn} if it never will.
   */
  Future<List<Loaded>> load(List<Request> requests);

  /**
   * One key to load.
   *
   * @param previous the valid value that the load replaces
   * @param parent takes the reads that the loader makes
   * @param incoming the room for the values of all requests of this call
   * @param span that of this call
   */
  record Request(
      String key,
      @Nullable Copy previous,
      boolean recentlyInvalidated,
      Parent parent,
      Incoming incoming,
      TraceSpan span) {}

  /** Carries the failure of a user's loader, so that it is never taken for one of Corral's own. */
  final class Thrown extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Thrown(Throwable cause) {
      super(null, cause, false, false);
    }
  }

  /** The loader is gone, which says nothing about the origin: another loader may take over. */
  final class Withdrawn extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable Future<?> call;

    /** It was not called. */
    public Withdrawn() {
      this(null);
    }

    /** It was called, and {@code call} completes on the loop if that ends after all. */
    public Withdrawn(@Nullable Future<?> call) {
      super("its verticle was undeployed", null, false, false);
      this.call = call;
    }

    public @Nullable Future<?> call() {
      return call;
    }
  }
}
