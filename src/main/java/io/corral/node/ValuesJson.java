package io.corral.node;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.bus.BusActions;
import io.corral.impl.cache.Content;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.DecodeException;
import java.util.Map;

/** Writes the reply to {@code get-all}. A large one takes a while, so call it on a worker. */
record ValuesJson(long limit) {

  /** Parsed JSON takes many times the room of its text, and a node exits when its heap is full. */
  static ValuesJson forThisHeap() {
    return new ValuesJson(Math.min(64 * Sizes.MB, Runtime.getRuntime().maxMemory() / 32));
  }

  Buffer encode(Map<String, Content> contents) {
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
      return BusActions.replyOf(contents).toBuffer();
    } catch (DecodeException | IllegalArgumentException mislabelled) {
      contents.forEach(ValuesJson::requireReadable);
      throw mislabelled;
    }
  }

  private static void requireReadable(String key, Content content) {
    try {
      MediaTypes.toJsonValue(content);
    } catch (DecodeException | IllegalArgumentException e) {
      throw new CorralException(
          ErrorCode.LOAD_FAILED,
          "the value of " + Text.quote(key) + " is not valid " + Text.escape(content.mediaType()),
          e);
    }
  }
}
