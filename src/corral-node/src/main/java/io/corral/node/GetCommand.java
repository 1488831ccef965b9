package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import picocli.CommandLine.Command;

/** {@code corral get CACHE KEY}. */
@Command(
    name = "get",
    description = {
      "Read a value, loading it if need be.",
      "A file or a pipe gets its very bytes; a terminal gets it as text."
    })
final class GetCommand extends EntryCommand {
  @Override
  Exit run(NodeClient node) throws InterruptedException {
    NodeClient.Value value = node.get(cache, key);
    if (json) {
      shell().print(toJson(value));
      return Exit.OK;
    }
    shell().printValue(value.bytes());
    if (shell().terminal() || value.stale()) {
      String from = value.stale() ? "Stale, from " : "From ";
      tell(from + value.source() + ", as " + value.mediaType());
    }
    return Exit.OK;
  }

  private JsonObject toJson(NodeClient.Value value) {
    JsonObject result =
        new JsonObject()
            .put("cache", cache)
            .put("key", key)
            .put("source", value.source())
            .put("stale", value.stale())
            .put("contentType", value.mediaType());
    try {
      return result.put(
          "value", UTF_8.newDecoder().decode(ByteBuffer.wrap(value.bytes())).toString());
    } catch (CharacterCodingException binary) {
      return result.put("base64", Base64.getEncoder().encodeToString(value.bytes()));
    }
  }
}
