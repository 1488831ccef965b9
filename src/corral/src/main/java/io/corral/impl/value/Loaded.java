package io.corral.impl.value;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a loader returned.
 *
 * @param content null when the origin has no such value
 * @param ttl null for the cache's own
 * @param neverStale whether the origin forbids its use in a stale window
 * @param etag the origin's name for this state of the value, or a caller's for its type
 */
public record Loaded(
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

  /** About how many bytes it holds. */
  public long size() {
    long size = content == null ? 0 : (long) content.length() + content.encoding().detail().length;
    for (String tag : tags) {
      size += Weights.ofText(tag);
    }
    return size;
  }

  public Loaded withEtag(String other) {
    return new Loaded(content, tags, ttl, noStore, neverStale, other);
  }

  public Loaded unstored() {
    return new Loaded(content, tags, ttl, true, neverStale, etag);
  }

  public Loaded with(Content other) {
    return new Loaded(other, tags, ttl, noStore, neverStale, etag);
  }
}
