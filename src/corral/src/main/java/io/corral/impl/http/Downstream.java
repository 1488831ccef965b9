package io.corral.impl.http;

import io.corral.HttpCaching;
import io.corral.edge.Edge;
import io.corral.edge.EdgeResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Works out the caching headers of one cache's responses. */
public final class Downstream {
  /** The {@code Cache-Control} of what nobody may keep. Fastly heeds only the first word. */
  public static final String UNSTORABLE = "private, no-store";

  static final Map<String, String> NO_STORE = Map.of("Cache-Control", UNSTORABLE);

  /** No purge reaches such an edge, so unless it is given its own, an edit must outlast its ttl. */
  private static final long UNPURGEABLE_TTL = 1;

  /**
   * What the headers depend on.
   *
   * @param remaining of the value's lifetime, in seconds
   * @param mayGoStale whether the value may be served after that
   * @param personal whether the request was authenticated, or the response sets a cookie
   */
  record Subject(
      long remaining, boolean mayGoStale, boolean found, boolean personal, long[] scopes) {}

  private final HttpCaching options;
  private final List<Edge> edges;
  private final EdgeTags tags;
  private final int maxHeaderBytes;

  public Downstream(HttpCaching options, List<Edge> edges, EdgeTags tags) {
    this.options = options;
    this.edges = edges;
    this.tags = tags;
    this.maxHeaderBytes = edges.stream().mapToInt(Edge::maxHeaderBytes).min().orElse(0);
  }

  boolean sharesAuthenticated() {
    return options.isShareAuthenticated();
  }

  /** Whether any response can be kept at all. */
  boolean isOn() {
    return !options.getBrowserTtl().isZero()
        || !options.getEdgeTtl().isZero()
        || !options.getEdgeTtls().isEmpty();
  }

  /** In the order in which they must be sent: nginx reads its own only before Cache-Control. */
  Map<String, String> headersOf(Subject subject) {
    long browserTtl = Math.min(subject.remaining, options.getBrowserTtl().toSeconds());
    boolean shared = !subject.personal && subject.remaining > 0 && anyEdgeKeeps();
    if (!shared && browserTtl == 0) {
      return NO_STORE;
    }
    Map<String, String> headers = new LinkedHashMap<>();
    Map<String, Long> directives = new LinkedHashMap<>();
    long whileRevalidating = subject.mayGoStale ? options.getStaleWhileRevalidate().toSeconds() : 0;
    long ifError = subject.mayGoStale ? options.getStaleIfError().toSeconds() : 0;
    directives.put("max-age", browserTtl);
    // With no lifetime of its own, a browser would use a window to show what has been purged.
    if (browserTtl > 0 && whileRevalidating > 0) {
      directives.put("stale-while-revalidate", whileRevalidating);
    }
    if (browserTtl > 0 && ifError > 0) {
      directives.put("stale-if-error", ifError);
    }
    if (shared && edges.isEmpty()) {
      directives.put("s-maxage", Math.min(subject.remaining, options.getEdgeTtl().toSeconds()));
    } else if (shared) {
      List<String> names = tags.of(subject.scopes);
      for (Edge edge : edges) {
        long ttl = Math.min(subject.remaining, ttlAt(edge));
        edge.describe(
            ttl == 0
                ? new ForEdge(0, 0, 0, names, headers, directives)
                : new ForEdge(ttl, whileRevalidating, ifError, names, headers, directives));
      }
    }
    // A tag that was cut off would leave the response out of reach.
    if (headers.entrySet().stream()
        .anyMatch(
            header -> header.getKey().length() + header.getValue().length() + 2 > maxHeaderBytes)) {
      return NO_STORE;
    }
    StringJoiner control = new StringJoiner(", ");
    if (!shared || options.isShareAuthenticated()) {
      control.add(shared ? "public" : "private");
    }
    directives.forEach((name, seconds) -> control.add(name + "=" + seconds));
    if (options.isImmutable() && subject.found) {
      control.add("immutable");
    }
    headers.put("Cache-Control", control.toString());
    return headers;
  }

  private boolean anyEdgeKeeps() {
    return edges.isEmpty()
        ? !options.getEdgeTtl().isZero()
        : edges.stream().anyMatch(edge -> ttlAt(edge) > 0);
  }

  private long ttlAt(Edge edge) {
    Duration own = options.getEdgeTtls().get(edge.type());
    if (own != null) {
      return own.toSeconds();
    }
    long usual = options.getEdgeTtl().toSeconds();
    return edge instanceof Edge.Purgeable || options.isImmutable()
        ? usual
        : Math.min(usual, UNPURGEABLE_TTL);
  }

  /** One edge's view of a response. All edges add to the same headers and directives. */
  private record ForEdge(
      long ttl,
      long staleWhileRevalidate,
      long staleIfError,
      List<String> tags,
      Map<String, String> headers,
      Map<String, Long> directives)
      implements EdgeResponse {
    @Override
    public void header(String name, String value) {
      headers.put(name, value);
    }

    @Override
    public void directive(String name, long seconds) {
      directives.merge(name, seconds, Math::min);
    }
  }
}
