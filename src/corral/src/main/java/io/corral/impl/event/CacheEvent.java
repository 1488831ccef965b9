package io.corral.impl.event;

import io.corral.CorralException;
import org.jspecify.annotations.Nullable;

/** What is counted for each cache. */
public enum CacheEvent {
  LOAD_FOUND,
  LOAD_ABSENT,
  LOAD_FAILED,
  LOAD_TIMED_OUT,
  /** A loader lost its permit without having ended. */
  LOAD_ABANDONED,
  /** A value was stored though its load had timed out. */
  STORED_LATE,
  KEY_LOADED,
  LOAD_QUEUED,
  /** The queue for permits was full. */
  LOAD_REFUSED,
  /** No permit came within {@code loadTimeout}. */
  LOAD_WAITED_OUT,
  REFRESH_EARLY,
  REFRESH_STALE,
  STALE_REVALIDATING,
  STALE_ERROR,
  /** A read got a stale value at its {@code softTimeout}. */
  STALE_SLOW,
  /** A read got a value that was made from a stale one. */
  STALE_DEPENDENCY,
  ARBITER_SILENT,
  LEADER_SILENT,
  /** This node loaded a key after it had followed another. */
  TAKEOVER,
  EVICTED,
  /** A get waited for a load that another get started. */
  PREVENTED_STAMPEDE,
  VALUE_TOO_LARGE,
  TOO_MANY_TAGS,
  /** The loader or the origin said not to store a value. */
  STORING_FORBIDDEN,
  /** Redis held bytes that are no entry. */
  CORRUPT_ENTRY,
  /** The codec refused a stored value. */
  UNDECODABLE_VALUE,
  /** A read went on without Redis's answer, because Redis was slow. */
  REDIS_READ_SKIPPED,
  /** For the same reason, a value was not sent to Redis, or its write was overdue. */
  REDIS_WRITE_SKIPPED,
  /** The origin gave the bytes of a served copy. */
  AUDIT_SAME,
  /** It gave another value, and no invalidation explained that. */
  AUDIT_DIFFERS,
  /** It gave other bytes, which need not mean that the copy was old. */
  AUDIT_UNSURE,
  WRITE_CONFIRMED,
  WRITE_UNCONFIRMED,
  WRITE_FAILED,
  /** A write was turned away before anything was written. */
  WRITE_REFUSED,
  /** A queued write has reached the origin. */
  DELIVERED,
  DELIVERY_REJECTED,
  /** A batch of queued writes failed, and will be tried again. */
  DELIVERY_FAILED;

  /** How a write has ended, with null for no failure. */
  public static CacheEvent writeOf(@Nullable Throwable failure) {
    if (!(failure instanceof CorralException coded)) {
      return failure == null ? WRITE_CONFIRMED : WRITE_FAILED;
    }
    return switch (coded.code()) {
      case UNCONFIRMED -> WRITE_UNCONFIRMED;
      case WRITE_FAILED -> WRITE_FAILED;
      default -> WRITE_REFUSED;
    };
  }
}
