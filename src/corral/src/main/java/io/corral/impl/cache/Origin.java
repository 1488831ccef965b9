package io.corral.impl.cache;

import io.vertx.core.Future;
import java.time.Duration;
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
   */
  record Request(String key, @Nullable Copy previous, boolean recentlyInvalidated, Parent parent) {}

  /**
   * What a loader returned.
   *
   * @param content null when the origin has no such value
   * @param ttl null for the cache's own
   * @param neverStale whether the origin forbids its use in a stale window
   * @param etag the origin's name for this state of the value
   */
  record Loaded(
      @Nullable Content content,
      List<String> tags,
      @Nullable Duration ttl,
      boolean noStore,
      boolean neverStale,
      @Nullable String etag) {
    /** A value that may go stale. */
    public Loaded(
        @Nullable Content content,
        List<String> tags,
        @Nullable Duration ttl,
        boolean noStore,
        @Nullable String etag) {
      this(content, tags, ttl, noStore, false, etag);
    }

    /** A value of which nothing more is known. */
    public static Loaded of(@Nullable Content content) {
      return new Loaded(content, List.of(), null, false, null);
    }

    public Loaded with(Content other) {
      return new Loaded(other, tags, ttl, noStore, neverStale, etag);
    }
  }

  /** Carries the failure of a user's loader, so that it is never taken for one of Corral's own. */
  final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Failure(Throwable cause) {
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
