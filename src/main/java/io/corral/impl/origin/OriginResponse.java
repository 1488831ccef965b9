package io.corral.impl.origin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.CorralException;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Origin;
import io.corral.impl.cache.Stored;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Text;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What an origin's HTTP response means for the cache. */
final class OriginResponse {
  private static final int LONGEST_MEDIA_TYPE = 1024;
  private static final Pattern UNSHARABLE =
      Pattern.compile("(?i)(?:^|,)\\s*(?:no-store|private)\\s*(?:[,=]|$)");
  private static final Pattern UNENCODED = Pattern.compile("(?i)(?:identity)?");
  private static final Pattern TAG = Pattern.compile("[^ \\t]+");
  private static final Pattern ETAG = Pattern.compile("[!-~]{1,1024}");

  private OriginResponse() {}

  /** With {@code conditional} as the request, if that sent the previous value's ETag. */
  static Origin.Loaded interpret(
      HttpClientResponse response, Buffer body, Origin.@Nullable Request conditional) {
    int status = response.statusCode();
    if (status != 200 && status != 404 && !(status == 304 && conditional != null)) {
      throw new IllegalStateException("the origin answered " + status);
    }
    // The client removes this header when it has undone the encoding. Only the bytes are stored.
    String encoding = response.getHeader(HttpHeaders.CONTENT_ENCODING);
    if (status == 200 && encoding != null && !UNENCODED.matcher(encoding).matches()) {
      throw new IllegalStateException(
          "the origin's Content-Encoding is " + Text.quote(encoding) + "; use gzip or none");
    }
    LoadNotes notes = new LoadNotes();
    for (String header : response.headers().getAll("Surrogate-Key")) {
      // Netty gives one character for each byte.
      String text = new String(header.getBytes(ISO_8859_1), UTF_8);
      TAG.matcher(text).results().forEach(tag -> addTag(notes, tag.group()));
    }
    if (response.headers().getAll(HttpHeaders.CACHE_CONTROL).stream()
        .anyMatch(UNSHARABLE.asPredicate())) {
      notes.noStore();
    }
    if (status == 304) {
      notes.keep(requireNonNull(conditional));
      Stored kept = requireNonNull(conditional.previous()).stored();
      return notes.finish(kept.content(), kept.etag());
    }
    if (status == 404) {
      return notes.finish(null, null);
    }
    String type = response.getHeader(HttpHeaders.CONTENT_TYPE);
    if (type != null && type.length() > LONGEST_MEDIA_TYPE) {
      throw new IllegalStateException("the origin's Content-Type is too long");
    }
    String etag = response.getHeader(HttpHeaders.ETAG);
    return notes.finish(
        new Content(type == null ? MediaTypes.BINARY : type, body.getBytes()),
        etag != null && ETAG.matcher(etag).matches() ? etag : null);
  }

  private static void addTag(LoadNotes notes, String tag) {
    try {
      notes.tag(tag);
    } catch (CorralException e) {
      throw new IllegalStateException("in the origin's Surrogate-Key, " + e.getMessage(), e);
    }
  }
}
