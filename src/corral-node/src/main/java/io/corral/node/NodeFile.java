package io.corral.node;

import io.corral.ClusterOptions;
import io.corral.CorralOptions;
import io.corral.RedisConfig;
import io.corral.changes.ChangeOptions;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.outbox.OutboxOptions;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A node file, checked as a whole.
 *
 * @param cluster null for a node on its own
 * @param outbox null for a node that has nothing to do with one
 * @param changes null for a node that never reads the change stream
 */
record NodeFile(
    Path path,
    CorralOptions corral,
    @Nullable ClusterOptions cluster,
    HttpOptions http,
    @Nullable OutboxOptions outbox,
    @Nullable ChangeOptions changes) {
  private static final int MOST_BYTES = (int) (2 * Sizes.MB);
  private static final String[] CORRAL_OPTIONS = {
    "namespace",
    "redis",
    "address",
    "confirmTimeout",
    "lease",
    "logWindow",
    "rideThrough",
    "failoverOverlap",
    "maxMemory",
    "edges",
    "caches"
  };

  /** Throws {@link CommandFailure} for the first fault. */
  static NodeFile read(Path path, Map<String, String> environment) {
    return read(path, environment, json -> {});
  }

  /** The same, with an edit of the file's options before they are checked. */
  static NodeFile read(Path path, Map<String, String> environment, Consumer<JsonObject> edit) {
    try {
      Environment references = new Environment(environment);
      JsonObject written = YamlDocument.parse(TextFile.read(path, MOST_BYTES));
      JsonObject json = references.expand(written);
      edit.accept(json);
      NodeFile file = of(path, json);
      RedisConfig redis = file.corral.getRedis();
      if (redis != null) {
        RedisSecrets.follow(written.getValue("redis"), references, redis);
      }
      return file;
    } catch (IllegalArgumentException | IOException e) {
      throw CommandFailure.cannotStart(path, Text.reason(e));
    }
  }

  private static NodeFile of(Path path, JsonObject json) {
    AtomicReference<@Nullable ClusterOptions> cluster = new AtomicReference<>();
    AtomicReference<@Nullable OutboxOptions> outbox = new AtomicReference<>();
    AtomicReference<@Nullable ChangeOptions> changes = new AtomicReference<>();
    HttpOptions http = new HttpOptions();
    Fields.of(json)
        .skip(CORRAL_OPTIONS)
        .object("cluster", section -> cluster.set(new ClusterOptions(section)))
        .object("http", http::read)
        .object("outbox", section -> outbox.set(new OutboxOptions(section).check()))
        .object("changes", section -> changes.set(new ChangeOptions(section).check()))
        .refuseOthers();
    JsonObject rest = json.copy();
    rest.fieldNames().retainAll(List.of(CORRAL_OPTIONS));
    CorralOptions corral = new CorralOptions(rest).check();

    ClusterOptions joined = cluster.get();
    if (joined != null) {
      String namespace = corral.getNamespace();
      if (corral.getRedis() == null || namespace == null) {
        throw new IllegalArgumentException(
            "redis is missing; a cluster needs it, so add it or leave cluster out");
      }
      if (!json.getJsonObject("cluster").containsKey("name")) {
        joined.setName(namespace);
      }
      Fields.within("cluster", joined::check);
    }
    return new NodeFile(path, corral, joined, http, outbox.get(), changes.get());
  }
}
