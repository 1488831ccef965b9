package io.corral.node;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Calls a running node's HTTP API for a command, and blocks until it answers. */
final class NodeClient {
  static final String TOKEN_VARIABLE = "CORRAL_TOKEN";

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final Pattern URL =
      Pattern.compile(
          "https?://(?:[A-Za-z0-9.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?(?:/[\\w./~-]*)?");

  /** The node's own answer that it could not do what was asked. */
  static final class Refusal extends IOException {
    private static final long serialVersionUID = 1L;

    private final String code;

    Refusal(String code, String detail) {
      super(code + ": " + detail);
      this.code = code;
    }

    String code() {
      return code;
    }
  }

  private final String url;
  private final @Nullable String token;
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(CONNECT_TIMEOUT)
          .build();

  /** Neither a bad URL nor a bad token is shown, since either may hold a secret. */
  NodeClient(String url, Map<String, String> environment) {
    if (!URL.matcher(url).matches()) {
      throw new IllegalArgumentException(
          "--url must be like http://127.0.0.1:8080, with no user, password or query");
    }
    String given = environment.getOrDefault(TOKEN_VARIABLE, "");
    this.url = url.replaceFirst("/+$", "");
    this.token = given.isEmpty() ? null : HttpOptions.checkToken(TOKEN_VARIABLE, given);
  }

  /** Sends a request whose success is a 204. */
  void send(String method, String path, JsonObject body) throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Content-Type", MediaTypes.JSON)
            .method(method, BodyPublishers.ofString(body.encode()));
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    HttpResponse<String> response = exchange(request.build());
    if (response.statusCode() != 204) {
      throw failureOf(response);
    }
  }

  private HttpResponse<String> exchange(HttpRequest request)
      throws IOException, InterruptedException {
    try {
      // The request's own timeout would end with the headers.
      return http.sendAsync(request, BodyHandlers.ofString()).get(TIMEOUT.toSeconds(), SECONDS);
    } catch (TimeoutException e) {
      throw new IOException(url + " did not answer in " + Durations.format(TIMEOUT), e);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IOException(
          cause instanceof ConnectException
              ? "cannot connect to " + url + "; start a node there, or give --url"
              : "the request to " + url + " failed: " + Text.reason(cause),
          e);
    }
  }

  private IOException failureOf(HttpResponse<String> response) {
    Problem problem = Problem.parse(response.statusCode(), response.body());
    if (problem == null) {
      return new IOException(
          url + " answered " + response.statusCode() + ", and not as a Corral node does");
    }
    return new Refusal(
        problem.code(),
        problem.status() == 401
            ? "set " + TOKEN_VARIABLE + " to the node's http.token"
            : problem.detail());
  }
}
