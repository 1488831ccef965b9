package io.corral.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.springframework.boot.actuate.endpoint.annotation.Selector.Match.ALL_REMAINING;

import io.corral.Corral;
import io.corral.CorralException;
import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Health;
import io.corral.impl.request.ModeChange;
import io.corral.impl.web.PageFiles;
import io.corral.impl.web.PageFiles.Asset;
import io.corral.spi.RunningNode;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.util.MimeType;
import org.springframework.web.util.HtmlUtils;

/** The status page and its calls. Actuator decides who may read them, and who may change a mode. */
@WebEndpoint(id = "corral")
public final class CorralEndpoint {
  private static final String JSON = "application/json";
  private static final String ANY = "*/*";

  private final Corral corral;
  private final String lastStep;
  private final Map<String, Asset> files = PageFiles.read();

  CorralEndpoint(Corral corral, String path) {
    this.corral = corral;
    this.lastStep = path.substring(path.lastIndexOf('/') + 1);
  }

  /** The page, for a browser. Its URLs are relative, and this one does not end in a slash. */
  @ReadOperation(produces = "text/html")
  public WebEndpointResponse<Resource> page() {
    return page("./" + lastStep + "/");
  }

  /** The status, for any other client. */
  @ReadOperation(produces = JSON)
  public WebEndpointResponse<Resource> status() {
    return answer(
        () ->
            corral
                .status()
                .map(
                    status ->
                        status.put("findings", Health.findingsOf(new ClusterStatus(status)))));
  }

  /** The page's files and reports. */
  @ReadOperation(produces = ANY)
  public WebEndpointResponse<Resource> read(
      @Selector(match = ALL_REMAINING) String[] path, @Nullable String key) {
    String whole = "/" + String.join("/", path);
    Asset file = files.get(whole);
    if (file != null) {
      return whole.equals("/") ? page("./") : response(200, file.type(), file.bytes());
    } else if (whole.equals("/v1/status")) {
      return status();
    } else if (whole.matches("/v1/caches/[^/]+/top")) {
      return answer(() -> corral.top(path[2]));
    } else if (whole.matches("/v1/caches/[^/]+/copies") && key != null) {
      return answer(() -> corral.inspect(path[2], key));
    }
    return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
  }

  /** The off switch, at {@code v1/mode}. */
  @WriteOperation(produces = JSON)
  public WebEndpointResponse<Resource> setMode(
      @Selector(match = ALL_REMAINING) String[] path, String mode, @Nullable String cache) {
    if (!String.join("/", path).equals("v1/mode")) {
      return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
    }
    return answer(
        () -> {
          JsonObject asked = JsonObject.of("mode", mode);
          ModeChange change = ModeChange.of(cache == null ? asked : asked.put("cache", cache));
          return cache == null
              ? corral.setMode(change.mode())
              : corral.setMode(cache, change.mode());
        });
  }

  /** Stops naming a node that is gone, at {@code v1/missing/NODE}. */
  @DeleteOperation(produces = JSON)
  public WebEndpointResponse<Resource> dismiss(@Selector(match = ALL_REMAINING) String[] path) {
    return String.join("/", path).matches("v1/missing/[^/]+")
        ? answer(() -> RunningNode.of(corral).dismiss(path[2]))
        : new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
  }

  /** An endpoint cannot set headers, so the policy goes into the page. */
  private WebEndpointResponse<Resource> page(String base) {
    Asset index = requireNonNull(files.get("/"));
    String head =
        """
        <head>
          <meta http-equiv="Content-Security-Policy" content="%s; base-uri 'self'">
          <meta name="corral-actuator">
          <base href="%s">\
        """
            .formatted(PageFiles.POLICY, HtmlUtils.htmlEscape(base));
    String html = new String(index.bytes(), UTF_8).replace("<head>", head);
    return response(200, index.type(), html.getBytes(UTF_8));
  }

  private static WebEndpointResponse<Resource> answer(Supplier<Future<?>> call) {
    try {
      return Waits.result(call.get()) instanceof JsonObject report
          ? response(200, JSON, report.toBuffer().getBytes())
          : new WebEndpointResponse<>(WebEndpointResponse.STATUS_NO_CONTENT);
    } catch (CorralException refusal) {
      JsonObject problem =
          JsonObject.of("code", refusal.code().name(), "detail", refusal.getMessage());
      return response(refusal.code().status(), JSON, problem.toBuffer().getBytes());
    }
  }

  private static WebEndpointResponse<Resource> response(int status, String type, byte[] body) {
    return new WebEndpointResponse<>(new ByteArrayResource(body), status, MimeType.valueOf(type));
  }
}
