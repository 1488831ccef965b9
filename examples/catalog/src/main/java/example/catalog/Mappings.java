package example.catalog;

import static io.vertx.core.Future.succeededFuture;

import io.corral.changes.ChangeOptions;
import io.corral.changes.ChangeStream;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** Runs the change stream with the tables that a file such as {@code mappings.json} names. */
final class Mappings {
  private record Deployed(String id, JsonObject tables) {}

  private final Vertx vertx;
  private final String file;
  private final JsonObject server;
  private @Nullable Deployed deployed;
  private Future<?> latest = succeededFuture();

  Mappings(Vertx vertx, String file, String url, String password) {
    this.vertx = vertx;
    this.file = file;
    this.server = JsonObject.of("url", url, "password", password);
  }

  /** Starts the stream, or replaces it if the file has changed. Calls take turns. */
  Future<?> load() {
    latest =
        latest
            .transform(ended -> vertx.fileSystem().readFile(file))
            .compose(text -> follow(text.toJsonObject()));
    return latest;
  }

  private Future<?> follow(JsonObject tables) {
    Deployed old = deployed;
    if (old != null && old.tables().equals(tables)) {
      return succeededFuture();
    }
    // First, so that a mistyped file leaves the old stream running.
    ChangeOptions options = new ChangeOptions(server.copy().put("tables", tables)).check();
    deployed = null;
    Future<Void> stopped = old == null ? succeededFuture() : vertx.undeploy(old.id());
    return stopped
        .compose(gone -> vertx.deployVerticle(new ChangeStream(options)))
        .onSuccess(id -> deployed = new Deployed(id, tables));
  }
}
