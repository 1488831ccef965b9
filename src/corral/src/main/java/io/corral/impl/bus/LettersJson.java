package io.corral.impl.bus;

import io.corral.impl.codec.JsonValues;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.value.Content;
import io.corral.impl.write.Change;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Dead letters, as the event bus and HTTP show them. */
public final class LettersJson {
  private LettersJson() {}

  public static JsonObject of(List<WriteQueue.Letter> letters, JsonValues use) {
    return JsonObject.of(
        "deadLetters", new JsonArray(letters.stream().map(letter -> of(letter, use)).toList()));
  }

  private static JsonObject of(WriteQueue.Letter letter, JsonValues use) {
    Change change = letter.change();
    Content content = change.content();
    return new JsonObject()
        .put("id", change.id())
        .put("key", change.key())
        .put("value", content == null ? null : valueOf(content, use))
        .put("removed", content == null)
        .put("reason", letter.reason())
        .put("rejectedAt", Instant.ofEpochMilli(letter.place().millis()).toString())
        .put("cursor", letter.place().toString());
  }

  private static @Nullable Object valueOf(Content content, JsonValues use) {
    try {
      return MediaTypes.toJsonValue(content, use);
    } catch (IllegalArgumentException mislabelled) {
      return Buffer.buffer(content.bytes());
    }
  }
}
