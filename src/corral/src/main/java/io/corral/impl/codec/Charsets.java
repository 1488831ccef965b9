package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.impl.value.Content;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads stored bytes as text, strictly: a character is never replaced. */
final class Charsets {
  private static final Pattern PARAMETER =
      Pattern.compile(";\\s*([^=;\\s]++)=(?:\"((?:[^\"\\\\]|\\\\.)*+)\"|([^;\\s]*+))");
  private static final Pattern IS_XML =
      Pattern.compile("(?i)\\s*[\\w.-]+/(?:[\\w.-]+\\+)?xml\\s*(?:;.*)?");
  private static final Pattern PROLOG =
      Pattern.compile("<\\?xml\\s[^>]*?encoding\\s*=\\s*[\"']([\\w.:-]+)");

  private static final Pattern IS_HTML_OR_CSS = Pattern.compile("(?i)\\s*text/(?:html|css)\\b.*");
  private static final Pattern META =
      Pattern.compile("(?i)(?:<meta\\s[^>]*?charset\\s*=|^@charset)\\s*[\"']?([\\w.:-]+)");

  private static final int DECLARED_WITHIN = 1024;

  /** Byte order marks, and how XML in UTF-16 starts without one, as ISO-8859-1 shows them. */
  private static final List<Map.Entry<String, Charset>> MARKS =
      List.of(
          Map.entry("\u00ef\u00bb\u00bf", UTF_8),
          Map.entry("\0\0\u00fe\u00ff", Charset.forName("UTF-32BE")),
          Map.entry("\u00ff\u00fe\0\0", Charset.forName("UTF-32LE")),
          Map.entry("\u00fe\u00ff", UTF_16BE),
          Map.entry("\u00ff\u00fe", UTF_16LE),
          Map.entry("\0<\0?", UTF_16BE),
          Map.entry("<\0?\0", UTF_16LE));

  private Charsets() {}

  static String text(Content content) {
    if (content.mediaType().equals(MediaTypes.TEXT)) {
      // As a Java string is stored, of which a leading mark is a character.
      return text(content.bytes(), UTF_8);
    }
    String text = text(content.bytes(), of(content));
    return text.startsWith("\ufeff") ? text.substring(1) : text;
  }

  static String text(byte[] bytes, Charset charset) {
    String text = textOrNull(bytes, charset);
    if (text == null) {
      throw new IllegalArgumentException("the bytes are not text in " + charset);
    }
    return text;
  }

  /** JSON is UTF-8 whatever its header says (RFC 8259), so that counts only if it is not. */
  static byte[] jsonBytes(Content content) {
    return named(content.mediaType()) == null || textOrNull(content.bytes(), UTF_8) != null
        ? content.bytes()
        : text(content).getBytes(UTF_8);
  }

  /** By a byte order mark, the media type, the document itself, or else UTF-8 (RFC 7303). */
  static Charset of(Content content) {
    byte[] bytes = content.bytes();
    String start = new String(bytes, 0, Math.min(bytes.length, DECLARED_WITHIN), ISO_8859_1);
    for (Map.Entry<String, Charset> mark : MARKS) {
      if (start.startsWith(mark.getKey())) {
        return mark.getValue();
      }
    }
    String named = named(content.mediaType());
    if (named != null) {
      return Charset.forName(named);
    }
    Matcher prolog = PROLOG.matcher(start);
    if (IS_XML.matcher(content.mediaType()).matches() && prolog.lookingAt()) {
      return Charset.forName(prolog.group(1));
    }
    // A page's declaration cannot be told from talk about one, so it counts only where UTF-8 fails.
    Matcher meta = META.matcher(start);
    if (IS_HTML_OR_CSS.matcher(content.mediaType()).matches()
        && meta.find()
        && textOrNull(bytes, UTF_8) == null) {
      Charset declared = Charset.forName(meta.group(1));
      // As browsers take that name.
      return declared.equals(ISO_8859_1) ? Charset.forName("windows-1252") : declared;
    }
    return UTF_8;
  }

  private static @Nullable String named(String mediaType) {
    for (Matcher parameter = PARAMETER.matcher(mediaType); parameter.find(); ) {
      if (parameter.group(1).equalsIgnoreCase("charset")) {
        return parameter.group(parameter.group(2) == null ? 3 : 2);
      }
    }
    return null;
  }

  private static @Nullable String textOrNull(byte[] bytes, Charset charset) {
    // This is much quicker than a decoder, and marks what is malformed.
    String lenient = new String(bytes, charset);
    try {
      return lenient.indexOf('\ufffd') < 0
          ? lenient
          : charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException malformed) {
      return null;
    }
  }
}
