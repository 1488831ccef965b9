package io.corral.edge;

import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.regex.Pattern;

/** Varnish with the module xkey. */
record Varnish(String url) implements Edge.Purgeable {
  private static final HttpMethod PURGE = HttpMethod.valueOf("PURGE");
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)https?://(?:localhost|127\\.[\\d.]+|\\[::1])(?:[:/].*)?");

  @Override
  public String type() {
    return "varnish";
  }

  @Override
  public String name() {
    return "varnish " + url;
  }

  @Override
  public boolean isLocal() {
    return LOOPBACK.matcher(url).matches();
  }

  @Override
  public void describe(EdgeResponse response) {
    response.directive("s-maxage", response.ttl());
    // Even 0, or Varnish serves it stale for 10 s.
    response.directive("stale-while-revalidate", response.staleWhileRevalidate());
    if (response.staleIfError() > 0) {
      response.directive("stale-if-error", response.staleIfError());
    }
    response.header("xkey", String.join(" ", response.tags()));
  }

  @Override
  public int maxHeaderBytes() {
    return 8000;
  }

  @Override
  public int tagsPerPurge() {
    return 400;
  }

  @Override
  public Future<?> purge(HttpClient client, List<String> tags, boolean soft) {
    PurgeCall call = new PurgeCall(PURGE, url).header("xkey", String.join(" ", tags));
    return (soft ? call.header("Soft-Purge", "1") : call).send(client, null);
  }

  @Override
  public JsonObject toJson() {
    return JsonObject.of("type", type(), "url", url);
  }
}
