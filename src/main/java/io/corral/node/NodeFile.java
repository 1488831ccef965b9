package io.corral.node;

import io.corral.ClusterOptions;
import io.corral.CorralOptions;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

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
      return of(path, new Environment(environment).expand(YamlDocument.parse(textOf(path))));
    } catch (IllegalArgumentException e) {
      throw new StartFailure(path, Text.reason(e));
    } catch (NoSuchFileException e) {
      throw new StartFailure(path, "no such file");
    } catch (AccessDeniedException e) {
      throw new StartFailure(path, "permission to read it is denied");
    } catch (CharacterCodingException e) {
      throw new StartFailure(path, "the file is not UTF-8; save it in that encoding");
    } catch (IOException e) {
      throw new StartFailure(path, Text.reason(e));
    }
  }

  private static String textOf(Path path) throws IOException {
    try (InputStream file = Files.newInputStream(path)) {
      byte[] bytes = file.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new IOException("the file is larger than the limit of " + Sizes.format(MOST_BYTES));
      }
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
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
