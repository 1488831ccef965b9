package io.corral.impl.value;

import org.jspecify.annotations.Nullable;

/**
 * An encoded value. Nobody changes its bytes.
 *
 * @param decoded if this node has just encoded it, what that read back, so that no reader need do
 *     so again
 */
public record Content(
    String mediaType, byte[] bytes, Encoding encoding, @Nullable Decoded decoded) {
  public Content(String mediaType, byte[] bytes, Encoding encoding) {
    this(mediaType, bytes, encoding, null);
  }

  public Content(String mediaType, byte[] bytes) {
    this(mediaType, bytes, Encoding.PLAIN);
  }

  /** What it counts for {@code maxValueSize}: a value that is held in two forms, the larger. */
  public int size() {
    return Math.max(bytes.length, encoding.detail().length);
  }
}
