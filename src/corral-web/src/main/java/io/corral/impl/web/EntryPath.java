package io.corral.impl.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.CorralException;
import io.corral.impl.config.Text;
import io.corral.impl.request.Requests;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Pattern;

/**
 * What a path such as {@code /v1/caches/{cache}/entries/{key}} names. The router's own parameters
 * will not do: it takes {@code %2E%2E} for a step up, and turns all invalid UTF-8 into the same
 * key.
 */
record EntryPath(String cache, String key) {
  static final String PATTERN = "(?s)/v1/caches/[^/]+/entries/.*";

  private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  /** Reads the path as it was sent. */
  static EntryPath parse(String path) {
    String[] segments = path.split("/", 6);
    String key = segments[5];
    if (key.contains("/")) {
      throw refusal("key", key, "is more than one path segment; write / as %2F");
    }
    return new EntryPath(cacheOf(path), Requests.key(decode("key", key)));
  }

  /** The cache that any path below {@code /v1/caches/{cache}} names. */
  static String cacheOf(String path) {
    return decode("cache name", path.split("/", 5)[3]);
  }

  private static String decode(String what, String segment) {
    if (STRAY_PERCENT.matcher(segment).find()) {
      throw refusal(what, segment, "has a % without two hex digits; write % as %25");
    }
    // Netty gives one character for each byte, so raw and encoded bytes can be decoded together.
    byte[] bytes = URLDecoder.decode(segment.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1);
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw refusal(what, segment, "is not percent-encoded UTF-8");
    }
  }

  private static CorralException refusal(String what, String segment, String cause) {
    return Routing.badRequest(what + " " + Text.quote(segment) + " " + cause);
  }
}
