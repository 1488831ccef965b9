package io.corral.impl.cache;

/** An encoded value. Nobody changes its bytes. */
public record Content(String mediaType, byte[] bytes, Encoding encoding) {
  public Content(String mediaType, byte[] bytes) {
    this(mediaType, bytes, Encoding.PLAIN);
  }

  /** What it counts for {@code maxValueSize}: a value that is held in two forms, the larger. */
  public int size() {
    return Math.max(bytes.length, encoding.detail().length);
  }
}
