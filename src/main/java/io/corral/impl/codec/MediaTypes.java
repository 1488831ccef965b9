package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Codec;
import io.corral.impl.cache.Content;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.regex.Matcher;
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
  private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([\\w.:-]+)");

  private MediaTypes() {}

  /**
   * JSON as its value, text as a string, and anything else as a buffer, which JSON shows in base64.
   */
  public static @Nullable Object toJsonValue(Content content) {
    if (IS_JSON.matcher(content.mediaType()).matches()) {
      return Json.decodeValue(Buffer.buffer(content.bytes()));
    }
    return IS_TEXT.matcher(content.mediaType()).matches()
        ? text(content)
        : Buffer.buffer(content.bytes());
  }

  /**
   * The reverse of {@link #toJsonValue}. A string may stand for JSON, text or bytes, so the codec
   * that will read it decides; without one, it is text.
   */
  public static Content fromJsonValue(Object value, @Nullable Codec<?> reader) {
    String mediaType = reader == null ? TEXT : reader.mediaType();
    if (!(value instanceof String text) || IS_JSON.matcher(mediaType).matches()) {
      return new Content(JSON, Json.encodeToBuffer(value).getBytes());
    }
    return IS_TEXT.matcher(mediaType).matches()
        ? Codecs.encode(Codecs.STRING, text)
        : new Content(mediaType, JsonArray.of(text).getBinary(0));
  }

  static String text(Content content) {
    return text(content.bytes(), charset(content.mediaType()));
  }

  static String text(byte[] bytes, Charset charset) {
    // This is much quicker than a decoder, and marks what is malformed.
    String lenient = new String(bytes, charset);
    if (lenient.indexOf('\ufffd') < 0) {
      return lenient;
    }
    try {
      return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("the bytes are not text in " + charset, e);
    }
  }

  static Charset charset(String mediaType) {
    Matcher named = CHARSET.matcher(mediaType);
    return named.find() ? Charset.forName(named.group(1)) : UTF_8;
  }
}
