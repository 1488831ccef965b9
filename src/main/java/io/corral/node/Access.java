package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.ErrorCode;
import io.corral.impl.config.Text;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who may use the HTTP API: holders of the token, or without one, programs on this machine. */
final class Access {
  private static final String BEARER = "Bearer ";

  private final byte @Nullable [] token;
  private final List<String> hosts;

  Access(HttpOptions options) {
    String given = options.token();
    this.token = given == null ? null : given.getBytes(UTF_8);
    this.hosts = options.hosts();
  }

  /**
   * Any web page can make a browser call loopback: directly, which shows in Origin, or through a
   * name of its own that it points here, which shows in Host. No page knows the token.
   */
  void refuseWebPages(RoutingContext context) {
    if (token != null) {
      context.next();
      return;
    }
    HostAndPort authority = context.request().authority();
    String host = context.request().getHeader(HttpHeaders.HOST);
    String origin = context.request().getHeader(HttpHeaders.ORIGIN);
    if (host != null && (authority == null || !serves(authority.host()))) {
      Problem.forbidden(
              "Host is " + Text.quote(host) + "; list its name in http.hosts, or set http.token")
          .send(context.response());
    } else if (origin != null && !isOwn(origin, host)) {
      Problem.forbidden(
              "Origin is " + Text.quote(origin) + "; other sites' pages may not call this node")
          .send(context.response());
    } else {
      context.next();
    }
  }

  void requireToken(RoutingContext context) {
    String header = context.request().getHeader(HttpHeaders.AUTHORIZATION);
    if (token == null || (header != null && holdsToken(header))) {
      context.next();
      return;
    }
    Problem.of(
            ErrorCode.UNAUTHORIZED,
            "the token is "
                + (header == null ? "missing" : "wrong")
                + "; send http.token as Authorization: Bearer TOKEN")
        .send(context.response().putHeader("WWW-Authenticate", "Bearer realm=\"corral\""));
  }

  private boolean holdsToken(String header) {
    // The time that isEqual takes depends only on the length of its first argument.
    return header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        && MessageDigest.isEqual(header.substring(BEARER.length()).strip().getBytes(UTF_8), token);
  }

  private boolean serves(String host) {
    return Hosts.isLoopback(host) || hosts.stream().anyMatch(host::equalsIgnoreCase);
  }

  private static boolean isOwn(String origin, @Nullable String host) {
    return host != null
        && (origin.equalsIgnoreCase("http://" + host)
            || origin.equalsIgnoreCase("https://" + host));
  }
}
