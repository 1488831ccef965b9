package io.corral.impl.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.impl.config.Limits;
import io.corral.impl.value.Content;
import org.jspecify.annotations.Nullable;

/**
 * One put or removal.
 *
 * @param nonce keeps its id apart from those of other queues, which may share an origin
 * @param version that of the cache on the node that took it
 * @param content null for a removal
 */
public record Change(Place place, long nonce, String key, int version, @Nullable Content content) {
  /** Its futures, timers and invalidation. */
  private static final int WRITE_BYTES = 1500;

  /** Of a fixed width, so that ids compare as text as their places do. */
  public String id() {
    return String.format("%012x-%08x-%016x", place.millis(), place.seq(), nonce);
  }

  /** What it takes of {@code maxBacklogSize}. */
  public int size() {
    return key.getBytes(UTF_8).length
        + (content == null ? 0 : content.length() + content.encoding().detail().length);
  }

  /** The memory that a write of this size needs on its way. */
  public static long costOf(long size) {
    return WRITE_BYTES + Limits.COPIES_OF_A_WRITE * size;
  }

  Change at(Place other) {
    return new Change(other, nonce, key, version, content);
  }
}
