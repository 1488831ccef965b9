package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Codec;
import io.corral.impl.cache.Content;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Map;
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

  private static final Pattern IS_MARKUP =
      Pattern.compile("(?i)\\s*[\\w.-]+/(?:(?:[\\w.-]+\\+)?xml|html|css)\\s*(?:;.*)?");

  /** Where XML, HTML and CSS name their own charset. */
  private static final Pattern DECLARED =
      Pattern.compile(
          "(?i)(?:^<\\?xml\\s[^>]*?encoding\\s*=|<meta\\s[^>]*?charset\\s*=|^@charset)"
              + "\\s*[\"']?([\\w.:-]+)");

  private static final int DECLARED_WITHIN = 1024;

  /** Byte order marks, and how XML in UTF-16 starts without one, as ISO-8859-1 shows them. */
  private static final Map<String, Charset> MARKS =
      Map.of(
          "\u00ef\u00bb\u00bf", UTF_8,
          "\u00fe\u00ff", UTF_16BE,
          "\u00ff\u00fe", UTF_16LE,
          "\0<\0?", UTF_16BE,
          "<\0?\0", UTF_16LE);

  private MediaTypes() {}

  /**
   * JSON as its value, text as a string, and anything else as a buffer, which JSON shows in base64.
   *
   * @throws IllegalArgumentException if the bytes are not what their media type says
   */
  public static @Nullable Object toJsonValue(Content content, JsonValues use) {
    if (IS_JSON.matcher(content.mediaType()).matches()) {
      return use.parse(jsonBytes(content));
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
    if (content.mediaType().equals(TEXT)) {
      return text(content.bytes(), UTF_8);
    }
    String text = text(content.bytes(), charset(content));
    return text.startsWith("\ufeff") ? text.substring(1) : text;
  }

  /** In an encoding that Jackson can tell by itself. */
  static byte[] jsonBytes(Content content) {
    boolean named = CHARSET.matcher(content.mediaType()).find();
    return named && !charset(content).equals(UTF_8)
        ? text(content).getBytes(UTF_8)
        : content.bytes();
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

  /** As the media type names it, or else as the document itself does, or else UTF-8. */
  static Charset charset(Content content) {
    Matcher named = CHARSET.matcher(content.mediaType());
    if (named.find()) {
      return Charset.forName(named.group(1));
    }
    byte[] bytes = content.bytes();
    String start = new String(bytes, 0, Math.min(bytes.length, DECLARED_WITHIN), ISO_8859_1);
    for (Map.Entry<String, Charset> mark : MARKS.entrySet()) {
      if (start.startsWith(mark.getKey())) {
        return mark.getValue();
      }
    }
    Matcher declared = DECLARED.matcher(start);
    return IS_MARKUP.matcher(content.mediaType()).matches() && declared.find()
        ? Charset.forName(declared.group(1))
        : UTF_8;
  }
}
