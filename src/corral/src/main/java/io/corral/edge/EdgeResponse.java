package io.corral.edge;

import java.util.List;

/** A response that may be shared, as one edge is to see it. Times are in seconds. */
public interface EdgeResponse {
  /** How long this edge may keep it, which may be 0. */
  long ttl();

  /** How long after that it may be served while a new one is fetched. */
  long staleWhileRevalidate();

  /** How long after that it may be served if fetching fails. */
  long staleIfError();

  /** Every scope that it depends on, each as 16 hex digits. */
  List<String> tags();

  /** Sets a header. */
  void header(String name, String value);

  /** Adds to {@code Cache-Control}, for an edge that has no header of its own. The least wins. */
  void directive(String name, long seconds);

  /** The three times in the form of {@code Cache-Control}, for a header that replaces it. */
  default String lifetimes() {
    return "max-age="
        + ttl()
        + ", stale-while-revalidate="
        + staleWhileRevalidate()
        + ", stale-if-error="
        + staleIfError();
  }
}
