package io.corral.impl.origin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.CorralException;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Stored;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An origin's whole answer to a GET, and what it means for a cache with a given ttl.
 *
 * @param sentAt {@link System#nanoTime} when the request was sent
 */
record OriginResponse(int status, MultiMap headers, byte[] body, long sentAt) {
  private static final int LONGEST_MEDIA_TYPE = 1024;
  private static final Pattern TAG = Pattern.compile("[^ \\t]+");

  /** Many origins leave out the quotes. As a condition, a lone * would match any value. */
  private static final Pattern ETAG = Pattern.compile("(?!\\*$)[!-~]{1,1024}");

  private static final Pattern WEAKNESS_AND_QUOTES = Pattern.compile("^W/|\"");

  boolean isValue() {
    return status == 200 || status == 203;
  }

  /** With the body once its codings are undone. */
  Loaded value(byte[] bytes, Duration ttl) {
    String type = headers.get(HttpHeaders.CONTENT_TYPE);
    if (type != null && type.length() > LONGEST_MEDIA_TYPE) {
      throw new IllegalStateException("the origin's Content-Type is too long");
    }
    return notes(ttl)
        .finish(
            new Content(type == null || type.isEmpty() ? MediaTypes.BINARY : type, bytes), etag());
  }

  /** Throws unless the status says that there is no such value. */
  Loaded absence(Duration ttl) {
    if (status != 404 && status != 410) {
      throw new IllegalStateException("the origin answered " + status);
    }
    return notes(ttl).finish(null, null);
  }

  /** A 304 that names another ETag says nothing of the value that was asked about. */
  boolean isAbout(String etag) {
    return headers.getAll(HttpHeaders.ETAG).stream()
        .allMatch(named -> opaquePart(named).equals(opaquePart(etag)));
  }

  /** For a 304: the request's previous value, once more. */
  Loaded keep(Origin.Request request, Duration ttl) {
    LoadNotes notes = notes(ttl);
    notes.keep(request);
    Stored kept = requireNonNull(request.previous()).stored();
    return notes.finish(kept.content(), kept.etag());
  }

  private LoadNotes notes(Duration ttl) {
    LoadNotes notes = new LoadNotes();
    try {
      for (String line : headers.getAll("Surrogate-Key")) {
        // Netty gives one character for each byte.
        CharSequence text = UTF_8.newDecoder().decode(ISO_8859_1.encode(line));
        TAG.matcher(text).results().forEach(tag -> notes.tag(tag.group()));
      }
    } catch (CharacterCodingException e) {
      throw new IllegalStateException(
          "the origin's Surrogate-Key is not UTF-8, so no invalidation could name its tags", e);
    } catch (CorralException e) {
      throw new IllegalStateException("in the origin's Surrogate-Key, " + e.getMessage(), e);
    }
    new Freshness(headers).limit(notes, ttl, Duration.ofNanos(System.nanoTime() - sentAt));
    return notes;
  }

  private @Nullable String etag() {
    List<String> lines = headers.getAll(HttpHeaders.ETAG);
    return lines.size() == 1 && ETAG.matcher(lines.get(0)).matches() ? lines.get(0) : null;
  }

  /** A server that compresses may give an ETag as weak in a 200, and as strong in a 304. */
  private static String opaquePart(String etag) {
    return WEAKNESS_AND_QUOTES.matcher(etag).replaceAll("");
  }
}
