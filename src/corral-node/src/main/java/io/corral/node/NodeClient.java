package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.ErrorCode;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.BaseUrl;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Hosts;
import io.corral.impl.config.Text;
import io.corral.impl.config.UrlTemplate;
import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.request.Requests;
import io.corral.impl.web.Problem;
import io.vertx.core.json.JsonObject;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Calls a running node's HTTP API for a command, and blocks until it answers. Anything but the
 * success that the API promises is a {@link CommandFailure}.
 */
final class NodeClient {
  static final String TOKEN_VARIABLE = "CORRAL_TOKEN";

  static {
    // For request(). The JDK reads this once, when its first client is made.
    System.setProperty("jdk.httpclient.allowRestrictedHeaders", "host");
  }

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Pattern CACHE_STATUS =
      Pattern.compile("corral; [^,]*?(?<stale>ttl=-?\\d+; )?detail=(?<source>\\w+)");

  /** The answer to a read. */
  record Value(byte[] bytes, String mediaType, String source, boolean stale) {}

  private final String url;
  private final @Nullable String token;
  private final Duration timeout;
  private final HttpClient http;

  NodeClient(String url, @Nullable String token, SSLContext trust, Duration timeout) {
    this.url = url;
    this.token = token;
    this.timeout = timeout;
    this.http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT)
            .sslContext(trust)
            .build();
  }

  /** A bad URL is not shown, since it may hold a secret. */
  static String checkUrl(String name, String url) {
    if (!BaseUrl.FORM.matcher(url).matches()) {
      throw new IllegalArgumentException(
          name + " must be like http://127.0.0.1:8080, with no user, password or query");
    }
    return BaseUrl.withoutLastSlashes(url);
  }

  /** Java 17 cannot close a client, and its exit waits 300 ms for one that is still selecting. */
  static void endThreads() {
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("HttpClient-\\d+-SelectorManager"))
        .forEach(Thread::interrupt);
  }

  static String pathOf(String cache, String part) {
    return "/v1/caches/" + segment(Requests.cacheName(cache)) + "/" + part;
  }

  static String pathOf(String cache, String part, String key) {
    return pathOf(cache, part) + "/" + segment(Requests.key(key));
  }

  ClusterStatus status() throws InterruptedException {
    return new ClusterStatus(ask("GET", "/v1/status", "nodes"));
  }

  Value get(String cache, String key) throws InterruptedException {
    HttpResponse<byte[]> response = exchange(request(pathOf(cache, "entries", key)));
    Matcher found =
        CACHE_STATUS.matcher(String.join(",", response.headers().allValues("Cache-Status")));
    if (response.statusCode() != 200 || !found.find()) {
      throw failureOf(response);
    }
    return new Value(
        response.body(),
        response.headers().firstValue("Content-Type").orElse(MediaTypes.BINARY),
        found.group("source"),
        found.group("stale") != null);
  }

  /** Sends a request without a body, whose success is an object that has this field. */
  JsonObject ask(String method, String path, String field) throws InterruptedException {
    HttpResponse<byte[]> response = exchange(request(path).method(method, BodyPublishers.noBody()));
    try {
      if (response.statusCode() == 200
          && JsonValues.FOR_TEXT.parse(response.body()) instanceof JsonObject reply
          && reply.containsKey(field)) {
        return reply;
      }
    } catch (IllegalArgumentException notJson) {
      throw failureOf(response);
    }
    throw failureOf(response);
  }

  /** Sends a request whose success is a 204. */
  void send(String method, String path, JsonObject body) throws InterruptedException {
    send(method, path, MediaTypes.JSON, body.encode().getBytes(UTF_8));
  }

  void send(String method, String path, String mediaType, byte[] body) throws InterruptedException {
    send(
        request(path)
            .header("Content-Type", mediaType)
            .method(method, BodyPublishers.ofByteArray(body)));
  }

  void send(String method, String path) throws InterruptedException {
    send(request(path).method(method, BodyPublishers.noBody()));
  }

  private void send(HttpRequest.Builder request) throws InterruptedException {
    HttpResponse<byte[]> response = exchange(request);
    if (response.statusCode() != 204) {
      throw failureOf(response);
    }
  }

  /** With its dots encoded, ".." is less likely to be taken for a step up on the way. */
  private static String segment(String text) {
    return UrlTemplate.encode(text).replace(".", "%2E");
  }

  private HttpRequest.Builder request(String path) {
    HttpRequest.Builder request =
        Hosts.fitsInUri(BaseUrl.hostOf(url))
            ? HttpRequest.newBuilder(URI.create(url + path))
            : HttpRequest.newBuilder(URI.create(BaseUrl.withHost(url, address()) + path))
                .header("Host", URI.create(url).getAuthority());
    return token == null ? request : request.header("Authorization", "Bearer " + token);
  }

  /** For a name that the JDK's client would refuse, such as one with an underscore. */
  private String address() {
    try {
      String address = InetAddress.getByName(BaseUrl.hostOf(url)).getHostAddress();
      return address.contains(":") ? "[" + address + "]" : address;
    } catch (UnknownHostException e) {
      throw cannotConnect();
    }
  }

  private HttpResponse<byte[]> exchange(HttpRequest.Builder request) throws InterruptedException {
    try {
      // The request's own timeout would end with the headers.
      return http.sendAsync(request.build(), BodyHandlers.ofByteArray())
          .get(timeout.toMillis(), MILLISECONDS);
    } catch (TimeoutException e) {
      throw unreachable(
          "%s did not answer in %s; try another node, or a longer --timeout"
              .formatted(url, Durations.format(timeout)));
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      if (cause instanceof ConnectException || cause instanceof HttpConnectTimeoutException) {
        throw cannotConnect();
      }
      String advice =
          cause instanceof SSLHandshakeException
              ? "use a name that its certificate has, and give its authority as --ca-file"
              : "check that the node runs, and whether it speaks http or https";
      throw unreachable("the request to " + url + " failed: " + Text.reason(cause) + "; " + advice);
    }
  }

  private CommandFailure failureOf(HttpResponse<byte[]> response) {
    Problem problem = Problem.parse(response.statusCode(), new String(response.body(), UTF_8));
    if (problem == null) {
      return unreachable(
          "%s answered %s, and not as a Corral node does%s"
              .formatted(
                  url,
                  response.statusCode(),
                  response.statusCode() == 404
                      ? "; for an application, end the URL with the path of CorralAdmin's routes"
                      : ""));
    }
    if (problem.status() == 401) {
      String detail =
          "the token is %s; put the node's in %s or --token-file"
              .formatted(token == null ? "missing" : "wrong", TOKEN_VARIABLE);
      return new CommandFailure(Problem.of(ErrorCode.UNAUTHORIZED, detail));
    }
    return new CommandFailure(problem);
  }

  private CommandFailure cannotConnect() {
    return unreachable("cannot connect to " + url + "; start a node there, or give --url");
  }

  private static CommandFailure unreachable(String detail) {
    return new CommandFailure(Exit.UNREACHABLE, detail);
  }
}
