package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Sizes;
import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code corral put CACHE KEY VALUE}. */
@Command(name = "put", description = "Write a value through the cache's writer, or remove it.")
final class PutCommand extends EntryCommand {
  /** The largest body that any node takes. */
  private static final int MOST_BYTES = (int) (128 * Sizes.MB);

  @Parameters(index = "2", arity = "0..1", paramLabel = "VALUE", description = "The value.")
  @Nullable String value;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "Take the value from a file, or with - from standard input.")
  @Nullable String file;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "The value's Content-Type. Default: ${DEFAULT-VALUE}")
  String type = MediaTypes.JSON;

  @Option(names = "--remove", description = "Remove the key from the origin instead.")
  boolean remove;

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    if (Stream.of(value != null, file != null, remove).filter(given -> given).count() != 1) {
      throw misuse("give one of VALUE, --file and --remove");
    }
    String path = NodeClient.pathOf(cache, "entries", key);
    if (remove) {
      node.send("DELETE", path + "?remove=true", type, new byte[0]);
    } else {
      node.send(
          "PUT", path, type, value != null ? value.getBytes(UTF_8) : read(requireNonNull(file)));
    }
    String done = remove ? "Removed " : "Wrote ";
    return report(
        JsonObject.of("cache", cache, "key", key, "removed", remove),
        done + cache + " " + Shown.name(key) + ". No node serves an older value.");
  }

  private byte[] read(String name) {
    try (InputStream in = name.equals("-") ? shell().in() : Files.newInputStream(Path.of(name))) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new IOException("it is larger than the limit of " + Sizes.format(MOST_BYTES));
      }
      return bytes;
    } catch (IOException e) {
      throw new IllegalArgumentException("--file " + name + ": " + TextFile.reason(e), e);
    }
  }
}
