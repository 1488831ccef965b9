package io.corral.cluster.browser;

import io.corral.cluster.http.Endpoint;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Headless Chromium, driven through {@code chromedriver} from PATH by the W3C WebDriver protocol.
 * It reaches only loopback, where every name that ends in {@code .test} points too. Elements are
 * named by CSS selectors.
 */
public final class Browser implements AutoCloseable {
  public static final String ENTER = "\uE007";
  public static final String ESCAPE = "\uE00C";

  private static final String ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
  private static final List<String> FLAGS =
      List.of(
          "--headless",
          "--disable-gpu",
          "--disable-quic",
          "--no-first-run",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync",
          "--disable-dev-shm-usage",
          "--no-proxy-server",
          "--window-size=1280,1000",
          // The browser then ends with its driver, even one that is killed.
          "--remote-debugging-pipe",
          "--host-resolver-rules=MAP *.test 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND,"
              + " EXCLUDE 127.0.0.1");

  private final Endpoint driver;
  private final String session;

  /** Starts one with an empty profile. */
  public Browser(Vertx vertx, Processes processes) {
    int port = Ports.free();
    processes.start("chromedriver", List.of("chromedriver", "--port=" + port)).awaitPort(port);
    driver = new Endpoint(vertx, port);
    List<String> flags = new ArrayList<>(FLAGS);
    if (System.getProperty("user.name").equals("root")) {
      // As root it does not start otherwise.
      flags.add("--no-sandbox");
    }
    JsonObject options = JsonObject.of("args", flags);
    chromium().ifPresent(binary -> options.put("binary", binary.toString()));
    JsonObject wanted =
        JsonObject.of(
            "goog:chromeOptions",
            options,
            "goog:loggingPrefs",
            JsonObject.of("browser", "SEVERE"),
            "timeouts",
            JsonObject.of("script", Wait.TIMEOUT.toMillis()));
    JsonObject request = JsonObject.of("capabilities", JsonObject.of("alwaysMatch", wanted));
    session = "/session/" + send("/session", request).getJsonObject("value").getString("sessionId");
  }

  /** Loads a page afresh, even if only the part after # differs. */
  public void open(String url) {
    if (url.contains("#")) {
      command("/url", JsonObject.of("url", "about:blank"));
    }
    command("/url", JsonObject.of("url", url));
  }

  public void reload() {
    command("/refresh", JsonObject.of());
  }

  public void resize(int width, int height) {
    command("/window/rect", JsonObject.of("width", width, "height", height));
  }

  /** Clicks as a mouse does, so it fails on what is hidden or covered. */
  public void click(String selector) {
    command(element(selector) + "/click", JsonObject.of());
  }

  /** Replaces a field's text by pressing keys. */
  public void type(String selector, String keys) {
    command(element(selector) + "/clear", JsonObject.of());
    press(selector, keys);
  }

  /** Focuses an element and presses keys. */
  public void press(String selector, String keys) {
    command(element(selector) + "/value", JsonObject.of("text", keys));
  }

  /** The text of all visible matches, with each run of white space as one space. */
  public String text(String selector) {
    return run(
            """
            return [...document.querySelectorAll(arguments[0])]
                .filter(element => element.checkVisibility())
                .map(element => element.innerText).join(" ").replace(/[ \\t\\n]+/g, " ").trim()
            """,
            selector)
        .getString("value");
  }

  /** Waits until the {@link #text} has all these parts, and returns it. */
  public String awaitText(String selector, String... parts) {
    String[] seen = {""};
    try {
      Wait.until(
          selector + " shows " + List.of(parts),
          () -> {
            seen[0] = text(selector);
            return Stream.of(parts).allMatch(seen[0]::contains);
          });
    } catch (ConditionTimeoutException e) {
      throw new IllegalStateException(e.getMessage() + " It shows: " + seen[0], e);
    }
    return seen[0];
  }

  /**
   * Runs the body of a function in the page, and waits for any promise that it returns. The result
   * is the answer's {@code value}.
   */
  public JsonObject run(String script, Object... arguments) {
    return command(
        "/execute/sync", JsonObject.of("script", script, "args", JsonArray.of(arguments)));
  }

  /** The console's errors since the last call: exceptions, failed requests and broken policies. */
  public List<String> errors() {
    return command("/se/log", JsonObject.of("type", "browser")).getJsonArray("value").stream()
        .map(entry -> ((JsonObject) entry).getString("message"))
        .toList();
  }

  @Override
  public void close() {
    Wait.result(driver.send(HttpMethod.DELETE, session));
  }

  private String element(String selector) {
    JsonObject query = JsonObject.of("using", "css selector", "value", selector);
    return "/element/" + command("/element", query).getJsonObject("value").getString(ELEMENT);
  }

  private JsonObject command(String path, JsonObject body) {
    return send(session + path, body);
  }

  private JsonObject send(String path, JsonObject body) {
    return Wait.result(driver.send(HttpMethod.POST, path, body.toBuffer())).body().toJsonObject();
  }

  /** If it is not on PATH, the driver looks for Chrome in its usual places. */
  private static Optional<Path> chromium() {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .map(directory -> Path.of(directory, "chromium"))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
