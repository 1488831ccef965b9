package io.corral.impl.http;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.Source;
import io.corral.impl.bus.Parcel;
import io.corral.impl.config.Fields;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends one cache's answers over HTTP. Any thread may call it. */
public record Responder(Downstream downstream, Downloads downloads, Tiers tiers, Loop loop) {
  /**
   * What a response says besides its body.
   *
   * @param keptDownstream whether browsers or edges may keep any response of the cache
   * @param etag null for an absent value, which is a 404
   */
  private record ResponseHead(
      Map<String, String> caching,
      boolean keptDownstream,
      String cacheStatus,
      @Nullable String etag) {}

  /** Call it before the read. If that fails, the caller's own answer is then not kept either. */
  public void prepare(HttpServerRequest request) {
    Stalls.prepareFor(request);
    if (!request.response().headWritten()) {
      request.response().putHeader(HttpHeaders.CACHE_CONTROL, Downstream.UNSTORABLE);
    }
  }

  /** Sends the value as it is stored. */
  public Future<Void> sendStored(
      HttpServerRequest request, Answer answer, Supplier<Content> ifAbsent) {
    Copy copy = answer.copy();
    Content content = copy.content();
    return content == null
        ? send(request, answer, ifAbsent.get(), null)
        : send(request, answer, content, copy.etag(EntityTags::of));
  }

  /** Sends what has been made from the value. */
  public Future<Void> sendRendered(HttpServerRequest request, Answer answer, Content body) {
    return send(
        request, answer, body, answer.copy().content() == null ? null : EntityTags.of(body));
  }

  /** The value as it is stored, for the node that has forwarded its read. */
  public Parcel pack(Answer answer) {
    Copy copy = answer.copy();
    Content content = copy.content();
    long staleFor = answer.stale() ? Math.max(0, loop.now() - answer.expiresAt()) : -1;
    return content == null
        ? new Parcel(new Parcel.Label("", "", staleFor, downstream.isOn()), new byte[0])
        : new Parcel(
            new Parcel.Label(
                content.mediaType(), copy.etag(EntityTags::of), staleFor, downstream.isOn()),
            content.bytes());
  }

  /**
   * Sends what another node has packed. Nobody may keep it: this node cannot tell whether the
   * value's purge has come and gone meanwhile.
   */
  public static Future<Void> sendForwarded(
      Downloads downloads, HttpServerRequest request, Parcel parcel, Supplier<Content> ifAbsent) {
    Parcel.Label label = parcel.label();
    boolean found = !label.etag().isEmpty();
    Duration staleFor = label.staleFor() < 0 ? null : Duration.ofNanos(label.staleFor());
    return send(
        downloads,
        request,
        new ResponseHead(
            Downstream.NO_STORE,
            label.keptDownstream(),
            cacheStatus(Source.PEER, staleFor),
            found ? label.etag() : null),
        found ? new Content(label.mediaType(), parcel.body()) : ifAbsent.get());
  }

  /** The header of RFC 9211. */
  static String cacheStatus(Source source, @Nullable Duration staleFor) {
    String outcome =
        switch (source) {
          case LOCAL, REDIS -> "hit";
          case PEER -> "fwd=uri-miss; collapsed";
          case ORIGIN -> "fwd=uri-miss";
        };
    // Seconds are rounded down, so a value that has only just expired shows -1, not 0.
    String ttl = staleFor == null ? "" : "; ttl=" + Math.min(-1, staleFor.negated().toSeconds());
    return "corral; " + outcome + ttl + "; detail=" + Fields.spelling(source);
  }

  /** With no ETag for an absent value, which is a 404. */
  private Future<Void> send(
      HttpServerRequest request, Answer answer, Content body, @Nullable String etag) {
    long now = loop.now();
    Duration staleFor = answer.stale() ? Duration.ofNanos(now - answer.expiresAt()) : null;
    return send(
        downloads,
        request,
        new ResponseHead(
            cachingOf(request, answer, now),
            downstream.isOn(),
            cacheStatus(answer.source(), staleFor),
            etag),
        body);
  }

  private static Future<Void> send(
      Downloads downloads, HttpServerRequest request, ResponseHead said, Content body) {
    HttpServerResponse response = request.response();
    String etag = said.etag;
    Runnable head =
        () -> {
          response.headers().remove(HttpHeaders.CACHE_CONTROL);
          said.caching.forEach(response::putHeader);
          response.putHeader("Cache-Status", said.cacheStatus);
          if (etag == null) {
            response.setStatusCode(404);
          } else {
            response.putHeader(HttpHeaders.ETAG, etag);
          }
        };
    // A proxy would merge a 304 into its old response, and pass on that one's leave to keep it.
    boolean withdrawsLeave = said.keptDownstream && said.caching.equals(Downstream.NO_STORE);
    if (etag != null
        && isRead(request)
        && !withdrawsLeave
        && EntityTags.matches(request.headers().getAll(HttpHeaders.IF_NONE_MATCH), etag)) {
      if (response.closed()) {
        return succeededFuture();
      }
      head.run();
      response.setStatusCode(304);
      return Stalls.endSmall(request, new byte[0]);
    }
    return downloads.send(request, body.mediaType(), body.bytes(), head);
  }

  private Map<String, String> cachingOf(HttpServerRequest request, Answer answer, long now) {
    Copy copy = answer.copy();
    // Checked now, not when it was read: its purge may have come and gone since.
    if (!downstream.isOn() || !isRead(request) || answer.stale() || !tiers.mayShare(copy, now)) {
      return Downstream.NO_STORE;
    }
    boolean authenticated =
        request.headers().contains(HttpHeaders.AUTHORIZATION)
            || request.headers().contains(HttpHeaders.COOKIE);
    return downstream.headersOf(
        new Downstream.Subject(
            NANOSECONDS.toSeconds(answer.expiresAt() - now),
            copy.stored().canGoStale(),
            copy.content() != null,
            (authenticated && !downstream.sharesAuthenticated()) || setsCookie(request),
            copy.scopes()));
  }

  private static boolean isRead(HttpServerRequest request) {
    return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
  }

  private static boolean setsCookie(HttpServerRequest request) {
    // A cookie that was added to the response is in the request's jar, and not yet a header.
    return request.response().headers().contains(HttpHeaders.SET_COOKIE)
        || request.cookies().stream().anyMatch(Internals::isToBeSent);
  }
}
