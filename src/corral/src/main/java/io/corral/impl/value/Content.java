package io.corral.impl.value;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** An encoded value. Nobody changes its bytes. */
public final class Content {
  private final String mediaType;
  private final byte @Nullable [] held;
  private final @Nullable DroppedBytes dropped;
  private final Encoding encoding;
  private final @Nullable Decoded decoded;

  public Content(String mediaType, byte[] bytes) {
    this(mediaType, bytes, Encoding.PLAIN);
  }

  public Content(String mediaType, byte[] bytes, Encoding encoding) {
    this(mediaType, bytes, null, encoding, null);
  }

  Content(String mediaType, DroppedBytes dropped, Encoding encoding) {
    this(mediaType, null, dropped, encoding, null);
  }

  private Content(
      String mediaType,
      byte @Nullable [] held,
      @Nullable DroppedBytes dropped,
      Encoding encoding,
      @Nullable Decoded decoded) {
    this.mediaType = mediaType;
    this.held = held;
    this.dropped = dropped;
    this.encoding = encoding;
    this.decoded = decoded;
  }

  /** The same, with what encoding it has read back, so that no reader need do so again. */
  public Content with(Decoded readBack) {
    return new Content(mediaType, held, dropped, encoding, readBack);
  }

  public String mediaType() {
    return mediaType;
  }

  /** They may have to be written again, so ask for {@link #length} if that will do. */
  public byte[] bytes() {
    return held != null ? held : requireNonNull(dropped).get();
  }

  public int length() {
    return held != null ? held.length : requireNonNull(dropped).length();
  }

  public Encoding encoding() {
    return encoding;
  }

  /** Null unless this node has just encoded it. */
  public @Nullable Decoded decoded() {
    return decoded;
  }

  /** What it counts for {@code maxValueSize}: a value that is held in two forms, the larger. */
  public int size() {
    return Math.max(length(), encoding.detail().length);
  }
}
