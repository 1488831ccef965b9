package io.corral.cluster.programs;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.changes.ChangeOptions;
import io.corral.changes.ChangeStream;
import io.corral.cluster.changes.ItemTable;
import io.corral.cluster.history.Journal;
import io.corral.cluster.programs.Commands.Command;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The commands for an application's change stream, and the caches that depend on it. */
final class ChangeCommands {
  private final Vertx vertx;
  private final String node;
  private final Supplier<CacheOptions> options;
  private final Map<String, Queries> origins = new HashMap<>();
  private @Nullable ItemTraffic traffic;
  private @Nullable String stream;

  ChangeCommands(Vertx vertx, String node, Supplier<CacheOptions> options) {
    this.vertx = vertx;
    this.node = node;
    this.options = options;
  }

  Map<String, Command> all() {
    return Map.of(
        "/items/start", this::start,
        "/items/follow", this::follow,
        "/items/barrier", params -> requireNonNull(traffic).barrier(params.getAll("key")),
        "/items/progress", params -> succeededFuture(requireNonNull(traffic).progress()),
        "/items/stop", params -> stop());
  }

  private Future<?> start(MultiMap params) {
    Queries origin =
        origins.computeIfAbsent(
            params.get("url"), url -> new Queries(vertx, url, params.get("password")));
    Journal journal = new Journal(Path.of(params.get("history")), node + "-items");
    long seed = Long.parseLong(params.get("seed"));
    traffic = new ItemTraffic(vertx, options.get(), origin, node, journal, seed);
    return succeededFuture();
  }

  private Future<?> follow(MultiMap params) {
    ChangeOptions changes = ItemTable.streamOptions(params.get("url"), params.get("password"));
    return vertx.deployVerticle(new ChangeStream(changes)).onSuccess(id -> stream = id);
  }

  private Future<?> stop() {
    String deployed = stream;
    stream = null;
    return requireNonNull(traffic)
        .stop()
        .compose(stopped -> deployed == null ? succeededFuture() : vertx.undeploy(deployed));
  }
}
