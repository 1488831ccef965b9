package io.corral.impl.value;

import io.corral.impl.coherence.Scopes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * What many values of a cache have alike, and so their copies can share.
 *
 * @param mediaType null for an absent value
 * @param scopes all but the key's own
 * @param charged whether a copy in the local tier has been charged for them
 */
public record Traits(
    Stored.Trust trust,
    List<String> tags,
    long[] inherited,
    @Nullable String mediaType,
    Encoding encoding,
    long[] scopes,
    AtomicBoolean charged) {
  private static final int OBJECTS = 120;

  /** True for the first copy that asks, and not for those that share them with it. */
  boolean takeCharge() {
    return !charged.getAndSet(true);
  }

  /** About how much of the heap they take. */
  int size() {
    int size = OBJECTS + Long.BYTES * (inherited.length + scopes.length);
    for (String tag : tags) {
      size += (int) Weights.ofText(tag);
    }
    return size + (mediaType == null ? 0 : mediaType.length()) + encoding.detail().length;
  }

  private boolean are(Stored stored) {
    return trust == stored.trust()
        && tags.equals(stored.tags())
        && Arrays.equals(inherited, stored.inherited())
        && Objects.equals(mediaType, mediaTypeOf(stored))
        && encoding.equals(encodingOf(stored));
  }

  private static @Nullable String mediaTypeOf(Stored stored) {
    Content content = stored.content();
    return content == null ? null : content.mediaType();
  }

  private static Encoding encodingOf(Stored stored) {
    Content content = stored.content();
    return content == null ? Encoding.PLAIN : content.encoding();
  }

  /** Those that one cache has seen of late. Use it on the loop. */
  public static final class Pool {
    private static final int SLOTS = 1024;

    /** Values with more are seldom alike, and the pool would keep their memory. */
    private static final int MOST_SCOPES = 12;

    private final @Nullable Traits[] recent = new Traits[SLOTS];

    @Nullable Traits find(Stored stored) {
      Traits known = recent[slotOf(stored)];
      return known != null && known.are(stored) ? known : null;
    }

    Traits add(CacheKey key, Stored stored) {
      long[] all = stored.scopes(key);
      Traits traits =
          new Traits(
              stored.trust(),
              stored.tags(),
              stored.inherited(),
              mediaTypeOf(stored),
              encodingOf(stored),
              Arrays.copyOfRange(all, 1, all.length),
              new AtomicBoolean());
      if (all.length <= MOST_SCOPES && traits.encoding.detail().length == 0) {
        recent[slotOf(stored)] = traits;
      }
      return traits;
    }

    private static int slotOf(Stored stored) {
      int hash =
          stored.tags().hashCode()
              + Arrays.hashCode(stored.inherited())
              + (stored.content() == null ? 0 : 1);
      return (int) Scopes.mix(hash) & (SLOTS - 1);
    }
  }
}
