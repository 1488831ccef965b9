package io.corral.impl.value;

import io.corral.Source;

/**
 * What a read gets.
 *
 * @param expiresAt when the value stops being fresh, or did
 * @param noStore whether the value is for this read alone
 * @param fallback whether the read waited for a load, which failed or was slow
 */
public record Answer(
    Copy copy, Source source, long expiresAt, boolean stale, boolean noStore, boolean fallback) {

  /** An answer that no stale window was needed for. */
  public static Answer of(Copy copy, Source source) {
    return of(copy, source, false);
  }

  public static Answer of(Copy copy, Source source, boolean noStore) {
    return new Answer(
        copy, source, copy.expiresAt(), copy.trust() == Stored.Trust.STALE, noStore, false);
  }
}
