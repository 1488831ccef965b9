package io.corral.node;

import io.corral.ClusterOptions;
import io.corral.CorralOptions;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A node file, checked as a whole.
 *
 * @param cluster null for a node on its own
 */
record NodeFile(
    Path path, CorralOptions corral, @Nullable ClusterOptions cluster, HttpOptions http) {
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
    "caches"
  };

  /** Throws {@link StartFailure} for the first fault. */
  static NodeFile read(Path path, Map<String, String> environment) {
    try {
      return of(
          path,
          new Environment(environment).expand(YamlDocument.parse(TextFile.read(path, MOST_BYTES))));
    } catch (IllegalArgumentException | IOException e) {
      throw new StartFailure(path, Text.reason(e));
    }
  }

  private static NodeFile of(Path path, JsonObject json) {
    AtomicReference<@Nullable ClusterOptions> cluster = new AtomicReference<>();
    HttpOptions http = new HttpOptions();
    Fields.of(json)
        .skip(CORRAL_OPTIONS)
        .object("cluster", section -> cluster.set(new ClusterOptions(section)))
        .object("http", http::read)
        .refuseOthers();
    JsonObject rest = json.copy();
    rest.remove("cluster");
    rest.remove("http");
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
      Fields.within("cluster", () -> Hosts.resolve(joined.getHost()));
    }
    return new NodeFile(path, corral, joined, http);
  }
}
