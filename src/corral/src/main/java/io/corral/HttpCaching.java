package io.corral;

import io.corral.impl.config.Durations;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * How long browsers and edges may keep a cache's values. By default none may. No ttl ever outlasts
 * the value's own. The stale windows follow it, whatever the cache's own are.
 */
public final class HttpCaching {
  private Duration browserTtl = Duration.ZERO;
  private Duration edgeTtl = Duration.ZERO;
  private final Map<String, Duration> edgeTtls = new TreeMap<>();
  private Duration staleWhileRevalidate = Duration.ZERO;
  private Duration staleIfError = Duration.ZERO;
  private boolean immutable;
  private boolean shareAuthenticated;

  /** The default: {@code private, no-store}. */
  public HttpCaching() {}

  /** A copy. */
  public HttpCaching(HttpCaching other) {
    browserTtl = other.browserTtl;
    edgeTtl = other.edgeTtl;
    edgeTtls.putAll(other.edgeTtls);
    staleWhileRevalidate = other.staleWhileRevalidate;
    staleIfError = other.staleIfError;
    immutable = other.immutable;
    shareAuthenticated = other.shareAuthenticated;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public HttpCaching(JsonObject json) {
    Fields.of(json)
        .duration("browserTtl", this::setBrowserTtl)
        .duration("edgeTtl", this::setEdgeTtl)
        .object(
            "edgeTtls",
            byType ->
                byType
                    .fieldNames()
                    .forEach(
                        type -> Fields.of(byType).duration(type, ttl -> setEdgeTtl(type, ttl))))
        .duration("staleWhileRevalidate", this::setStaleWhileRevalidate)
        .duration("staleIfError", this::setStaleIfError)
        .flag("immutable", this::setImmutable)
        .flag("shareAuthenticated", this::setShareAuthenticated)
        .refuseOthers();
  }

  /** How long a browser need not ask again. No invalidation reaches it meanwhile. */
  public HttpCaching setBrowserTtl(Duration ttl) {
    this.browserTtl = seconds("browserTtl", ttl);
    return this;
  }

  public Duration getBrowserTtl() {
    return browserTtl;
  }

  /** How long an edge may keep a value, unless it is purged first. */
  public HttpCaching setEdgeTtl(Duration ttl) {
    this.edgeTtl = seconds("edgeTtl", ttl);
    return this;
  }

  /** The same for the edges of one type, such as {@code cloudflare}. */
  public HttpCaching setEdgeTtl(String type, Duration ttl) {
    edgeTtls.put(Limits.name("edge type", type).toLowerCase(Locale.ROOT), seconds(type, ttl));
    return this;
  }

  public Duration getEdgeTtl() {
    return edgeTtl;
  }

  /** The lifetimes that differ from {@link #getEdgeTtl}, by the type of edge. */
  public Map<String, Duration> getEdgeTtls() {
    return Collections.unmodifiableMap(edgeTtls);
  }

  /** How long after its lifetime a response may be served while a new one is fetched. */
  public HttpCaching setStaleWhileRevalidate(Duration duration) {
    this.staleWhileRevalidate = seconds("staleWhileRevalidate", duration);
    return this;
  }

  public Duration getStaleWhileRevalidate() {
    return staleWhileRevalidate;
  }

  /** How long after its lifetime a response may be served when fetching a new one fails. */
  public HttpCaching setStaleIfError(Duration duration) {
    this.staleIfError = seconds("staleIfError", duration);
    return this;
  }

  public Duration getStaleIfError() {
    return staleIfError;
  }

  /** Says that a key's value never changes, as with a fingerprinted asset. */
  public HttpCaching setImmutable(boolean immutable) {
    this.immutable = immutable;
    return this;
  }

  public boolean isImmutable() {
    return immutable;
  }

  /**
   * Lets edges keep the answer to a request with {@code Authorization} or {@code Cookie}, and give
   * it to anyone.
   */
  public HttpCaching setShareAuthenticated(boolean share) {
    this.shareAuthenticated = share;
    return this;
  }

  public boolean isShareAuthenticated() {
    return shareAuthenticated;
  }

  /** These options, defaults included. */
  public JsonObject toJson() {
    JsonObject byType = new JsonObject();
    edgeTtls.forEach((type, ttl) -> byType.put(type, Durations.format(ttl)));
    return new JsonObject()
        .put("browserTtl", Durations.format(browserTtl))
        .put("edgeTtl", Durations.format(edgeTtl))
        .put("edgeTtls", byType)
        .put("staleWhileRevalidate", Durations.format(staleWhileRevalidate))
        .put("staleIfError", Durations.format(staleIfError))
        .put("immutable", immutable)
        .put("shareAuthenticated", shareAuthenticated);
  }

  private static Duration seconds(String name, Duration duration) {
    return duration.isZero() ? duration : Durations.atLeast(name, duration, Duration.ofSeconds(1));
  }
}
