package io.corral.impl.bus;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.value.Content;
import io.vertx.core.json.JsonObject;
import java.util.Map;

/** Makes the reply to a read of many keys. A large one takes a while, so call it on a worker. */
public record ValuesJson(long limit, JsonValues use) {

  /** Parsed JSON takes many times the room of its text, and a node exits when its heap is full. */
  public static ValuesJson forThisHeap(JsonValues use) {
    return new ValuesJson(Math.min(64 * Sizes.MB, Runtime.getRuntime().maxMemory() / 32), use);
  }

  public JsonObject of(Map<String, Content> contents) {
    long bytes = contents.values().stream().mapToLong(content -> content.bytes().length).sum();
    if (bytes > limit) {
      throw new CorralException(
          ErrorCode.TOO_LARGE,
          "the values take "
              + bytes
              + " bytes, and the limit is "
              + limit
              + "; ask for fewer keys");
    }
    try {
      JsonObject values = new JsonObject();
      contents.forEach((key, content) -> values.put(key, MediaTypes.toJsonValue(content, use)));
      return JsonObject.of("values", values);
    } catch (IllegalArgumentException mislabelled) {
      contents.forEach(this::requireReadable);
      throw mislabelled;
    }
  }

  private void requireReadable(String key, Content content) {
    try {
      MediaTypes.toJsonValue(content, use);
    } catch (IllegalArgumentException e) {
      throw new CorralException(
          ErrorCode.LOAD_FAILED,
          "the value of " + Text.quote(key) + " is not valid " + Text.escape(content.mediaType()),
          e);
    }
  }
}
