package io.corral.edge;

import io.corral.impl.config.Durations;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;

/**
 * A reverse proxy or CDN. Give the same edges to every node that answers HTTP; one of those nodes
 * at a time purges each. Implement {@link Purgeable} for a kind that is not built in.
 */
public interface Edge {
  /** A Varnish with {@code conf/varnish.vcl}, which takes PURGE at this URL. */
  static Edge varnish(String url) {
    return fromJson(JsonObject.of("type", "varnish", "url", url));
  }

  /** A Fastly service, with a token that may {@code purge_select}. */
  static Edge fastly(String serviceId, String token) {
    return fromJson(JsonObject.of("type", "fastly", "serviceId", serviceId, "token", token));
  }

  /**
   * A Cloudflare zone, with a token that may purge its cache. Set the zone's Browser Cache TTL to
   * "Respect Existing Headers", or browsers keep pages for four hours, out of any purge's reach.
   */
  static Edge cloudflare(String zoneId, String token) {
    return fromJson(JsonObject.of("type", "cloudflare", "zoneId", zoneId, "token", token));
  }

  /** An nginx with {@code conf/nginx.conf}. It cannot be purged. */
  static Edge nginx() {
    return new Nginx();
  }

  /** Reads one item of the option {@code edges}. */
  static Edge fromJson(JsonObject json) {
    return EdgeSettings.read(json);
  }

  /** In lower case, as {@code http.edgeTtls} names it. */
  String type();

  /** Says in this edge's dialect what it may do with a response. Any thread may call it. */
  void describe(EdgeResponse response);

  /** The longest header that gets through. A response whose tags need more is not stored. */
  int maxHeaderBytes();

  /** What {@code status} shows. It must hold no secret. */
  default JsonObject toJson() {
    return JsonObject.of("type", type());
  }

  /** An edge that can drop responses by their tags. */
  interface Purgeable extends Edge {
    /**
     * Tells it from every other edge, the same on all nodes. It is a metric's label, and holds no
     * secret.
     */
    String name();

    /** Whether the name means another edge on each machine, as a loopback address does. */
    default boolean isLocal() {
      return false;
    }

    /** The most tags that one call takes. */
    int tagsPerPurge();

    /** The least time between the starts of two calls. */
    default Duration purgeInterval() {
      return Duration.ZERO;
    }

    /**
     * Drops the responses that have any of the tags, each 16 hex digits. It runs on an event loop,
     * one call at a time, and is repeated if it fails or takes 10 s.
     *
     * @param client the node's, to use or not
     * @param soft whether it is enough to mark them stale
     */
    Future<?> purge(HttpClient client, List<String> tags, boolean soft);
  }

  /** A purge fails with this when the edge is over its rate limit. */
  final class Throttled extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Duration retryAfter;

    /** With the edge's {@code Retry-After}, or zero if it gave none. */
    public Throttled(Duration retryAfter) {
      super(
          retryAfter.isZero()
              ? "it refuses calls above its rate limit"
              : "it asked for a pause of " + Durations.format(retryAfter),
          null,
          false,
          false);
      this.retryAfter = retryAfter;
    }

    /** How long to wait. */
    public Duration retryAfter() {
      return retryAfter;
    }
  }
}
