package io.corral.impl.codec;

import com.fasterxml.jackson.core.Base64Variants;
import com.fasterxml.jackson.core.JsonGenerator;
import io.corral.Codec;
import io.corral.impl.value.Content;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What stored bytes mean to a client on the event bus, by their media type. */
public final class MediaTypes {
  public static final String JSON = "application/json";
  public static final String TEXT = "text/plain; charset=utf-8";
  public static final String BINARY = "application/octet-stream";

  private static final Pattern IS_JSON =
      Pattern.compile("(?i)\\s*[\\w.-]+/(?:[\\w.-]+\\+)?json\\s*(?:;.*)?");
  private static final Pattern IS_TEXT =
      Pattern.compile("(?i)\\s*(?:text/[\\w.+-]+|[\\w.-]+/(?:[\\w.-]+\\+)?xml)\\s*(?:;.*)?");

  private MediaTypes() {}

  /**
   * JSON as its value, text as a string, and anything else as a buffer, which JSON shows in base64.
   *
   * @throws IllegalArgumentException if the bytes are not what their media type says
   */
  public static @Nullable Object toJsonValue(Content content, JsonValues use) {
    if (isJson(content.mediaType())) {
      return use.parse(Charsets.jsonBytes(content));
    }
    return IS_TEXT.matcher(content.mediaType()).matches()
        ? Charsets.text(content)
        : Buffer.buffer(content.bytes());
  }

  /** About how much memory the result of {@link #toJsonValue} takes. */
  public static long sizeOfJsonValue(Content content) {
    return isJson(content.mediaType())
        ? new ParsedSize().add(content.bytes()).bytes()
        : content.length();
  }

  /**
   * Writes the same as JSON text, without ever holding it as objects. It throws in the same cases.
   */
  public static void writeJsonValue(Content content, OutputStream text) {
    try (JsonGenerator out =
        JsonValues.FACTORY.createGenerator(text).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
      if (isJson(content.mediaType())) {
        JsonValues.copy(Charsets.jsonBytes(content), out);
      } else if (IS_TEXT.matcher(content.mediaType()).matches()) {
        out.writeString(Charsets.text(content));
      } else {
        // As Vert.x writes a buffer.
        out.writeBinary(Base64Variants.MODIFIED_FOR_URL, content.bytes(), 0, content.length());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The reverse of {@link #toJsonValue}. A string may stand for JSON, text or bytes, so the codec
   * that will read it decides; without one, it is text.
   */
  public static Content fromJsonValue(Object value, @Nullable Codec<?> reader) {
    String mediaType = reader == null ? TEXT : reader.mediaType();
    if (!(value instanceof String text) || isJson(mediaType)) {
      return new Content(JSON, Json.encodeToBuffer(value).getBytes());
    }
    return IS_TEXT.matcher(mediaType).matches()
        ? Codecs.encode(Codecs.STRING, text)
        : new Content(mediaType, JsonArray.of(text).getBinary(0));
  }

  private static boolean isJson(String mediaType) {
    return mediaType.equals(JSON) || IS_JSON.matcher(mediaType).matches();
  }
}
