package io.corral.impl.web;

import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.HEAD;
import static io.vertx.core.http.HttpMethod.POST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.ErrorCode;
import io.corral.impl.config.Hosts;
import io.corral.impl.config.Text;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.RoutingContext;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may use the HTTP API: holders of a token, or without one, programs on this machine. */
public final class Access {
  private static final Pattern TOKEN = Pattern.compile("[!-~]{1,1024}");
  private static final String BEARER = "Bearer ";
  private static final Pattern GET_ALL = Pattern.compile("/v1/caches/[^/]+/get-all");
  private static final Pattern PAST_ORIGIN = Pattern.compile("(?<![:/])/.*");

  /** The node's own page, and the address bar. Another port of this host is {@code same-site}. */
  private static final Set<String> OWN_SITES = Set.of("same-origin", "none");

  private static final List<String> PROXY_HEADERS =
      List.of("Forwarded", "X-Forwarded-Host", "X-Forwarded-For");

  private final String section;
  private final byte @Nullable [] token;
  private final byte @Nullable [] readToken;
  private final List<String> hosts;

  /** Errors put the section, such as "http.", before the name of an option. */
  public Access(
      String section, @Nullable String token, @Nullable String readToken, List<String> hosts) {
    this.section = section;
    this.token = token == null ? null : digestOf(token);
    this.readToken = readToken == null ? null : digestOf(readToken);
    this.hosts = hosts;
  }

  public static String checkToken(String name, String token) {
    if (!TOKEN.matcher(requireNonNull(token, name)).matches()) {
      throw new IllegalArgumentException(
          name + " must be 1 to 1,024 ASCII characters, with no space or line break");
    }
    return token;
  }

  /**
   * Any web page can make a browser call loopback: through a name of its own that it points here,
   * which shows in Host, or directly, which shows in other headers. No page knows a token.
   */
  void refuseStrangers(RoutingContext context) {
    String refusal = token == null ? refusalOf(context) : null;
    if (refusal == null) {
      context.next();
    } else {
      Problem.forbidden(refusal).send(context.response());
    }
  }

  void requireToken(RoutingContext context) {
    if (token == null) {
      context.next();
      return;
    }
    String header = context.request().getHeader(HttpHeaders.AUTHORIZATION);
    byte[] sent = digestOf(bearerOf(header));
    boolean mayWrite = MessageDigest.isEqual(token, sent);
    boolean mayRead = readToken != null && MessageDigest.isEqual(readToken, sent);
    if (mayWrite || (mayRead && onlyReads(context))) {
      context.next();
    } else if (mayRead) {
      Problem.forbidden(
              "the token is " + section + "readToken, which only reads; send " + section + "token")
          .send(context.response());
    } else {
      Problem.of(
              ErrorCode.UNAUTHORIZED,
              "the token is %s; send %stoken as Authorization: Bearer TOKEN"
                  .formatted(header == null ? "missing" : "wrong", section))
          .send(context.response().putHeader("WWW-Authenticate", "Bearer realm=\"corral\""));
    }
  }

  /** Why it is not served without a token, or null if it is. */
  @Nullable String refusalOf(RoutingContext context) {
    HttpServerRequest request = context.request();
    // An application's server may listen anywhere, and a program can send any Host.
    SocketAddress local = request.connection().localAddress();
    if (local.isInetSocket() && !Hosts.resolve(local.hostAddress()).isLoopbackAddress()) {
      return "the request did not come over loopback; set " + section + "token";
    }
    // An application's router may take these for the truth, and put their host in place of Host.
    for (String header : PROXY_HEADERS) {
      if (context.mountPoint() != null && request.getHeader(header) != null) {
        return "the request has "
            + header
            + ", so it came through a proxy; set "
            + section
            + "token";
      }
    }
    HostAndPort authority = request.authority();
    String host = request.getHeader(HttpHeaders.HOST);
    if (host == null && authority != null) {
      // HTTP/2 has :authority in its place.
      host = authority.host() + (authority.port() < 0 ? "" : ":" + authority.port());
    }
    if (host != null && (authority == null || !serves(authority.host()))) {
      return "Host is "
          + Text.quote(host)
          + "; list its name in %shosts, or set %stoken".formatted(section, section);
    }
    String sign = opensStatusPage(context) ? null : signOfAnotherSite(request, host);
    return sign == null ? null : sign + "; other sites' pages may not call this node";
  }

  /** Images, scripts, frames, links and GET forms send no Origin, and would start loads. */
  private static @Nullable String signOfAnotherSite(
      HttpServerRequest request, @Nullable String host) {
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    if (origin != null && !isOwn(origin, host)) {
      return "Origin is " + Text.quote(origin);
    }
    String site = request.getHeader("Sec-Fetch-Site");
    if (site != null && !OWN_SITES.contains(site)) {
      return "Sec-Fetch-Site is " + Text.quote(site);
    }
    // A page's prefetch may pass for the address bar.
    String purpose = request.getHeader("Sec-Purpose");
    if (purpose != null) {
      return "Sec-Purpose is " + Text.quote(purpose);
    }
    // Over plain HTTP, a browser sends Sec- headers to loopback only, not to a name in hosts.
    String referer = request.getHeader(HttpHeaders.REFERER);
    return referer == null || isOwn(PAST_ORIGIN.matcher(referer).replaceFirst(""), host)
        ? null
        : "Referer is of another origin";
  }

  /** A link from elsewhere may open it, in a window: the page itself holds no data. */
  private static boolean opensStatusPage(RoutingContext context) {
    HttpServerRequest request = context.request();
    return request.method().equals(GET)
        && "/".equals(Routing.pathOf(context))
        && "document".equals(request.getHeader("Sec-Fetch-Dest"));
  }

  /** The path is the one that was sent, as it is for the routes. */
  private static boolean onlyReads(RoutingContext context) {
    HttpMethod method = context.request().method();
    return method.equals(GET)
        || method.equals(HEAD)
        || (method.equals(POST) && GET_ALL.matcher(Routing.pathOf(context)).matches());
  }

  /** Empty, which no token is, if the header holds none. */
  private static String bearerOf(@Nullable String header) {
    return header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        ? header.substring(BEARER.length()).strip()
        : "";
  }

  /**
   * Tokens are kept and compared as digests. All are of one length, so the time that a comparison
   * takes tells neither a token's length nor how much of a guess was right.
   */
  private static byte[] digestOf(String token) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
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
