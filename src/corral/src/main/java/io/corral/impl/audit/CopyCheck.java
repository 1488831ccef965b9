package io.corral.impl.audit;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Mode;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.read.Reloaded;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;

/** One check of one copy, from its first load to its result. On the loop. */
final class CopyCheck {
  enum CheckResult {
    SAME,
    DIFFERS,
    UNSURE,
    /** The copy was written, and the origin gives another value: it may have added to it. */
    UNLIKE_ITS_WRITE,
    /** An invalidation covers the copy, or the node may have missed one. */
    EXPLAINED
  }

  private final Auditing auditing;
  private final Likeness likeness;
  private final Tiers tiers;
  private final Coherence coherence;
  private final Copy copy;
  private final long begunAt;
  private final long lapses;

  /** The fingerprint of the first load. */
  private long first;

  private boolean comparable = true;

  CopyCheck(Auditing auditing, Likeness likeness, Copy copy) {
    this.auditing = auditing;
    this.likeness = likeness;
    this.tiers = auditing.tiers();
    this.coherence = tiers.coherence();
    this.copy = copy;
    this.begunAt = tiers.loop().now();
    this.lapses = coherence.lapses();
  }

  /**
   * Makes the first load now. It fails if a load does, which is then no check.
   *
   * @param secondTurn succeeds once the grace is over, and the audit may load again
   */
  Future<CheckResult> run(Supplier<Future<Void>> secondTurn) {
    return reload(this::compareWithCopy)
        .compose(
            result ->
                result == CheckResult.DIFFERS
                    ? secondTurn.get().compose(turn -> confirm())
                    : succeededFuture(result));
  }

  private Future<CheckResult> compareWithCopy(Reloaded found) {
    return likeness
        .haveSameBytes(copy.content(), found.content())
        .compose(same -> same ? succeededFuture(CheckResult.SAME) : compareTokens(found));
  }

  private Future<CheckResult> compareTokens(Reloaded found) {
    comparable = isComparable(found);
    return likeness
        .fingerprintOf(found.content())
        .compose(
            loaded -> {
              first = loaded;
              return likeness.fingerprintOf(copy.content());
            })
        .map(held -> unlessExplained(held == first ? CheckResult.UNSURE : CheckResult.DIFFERS));
  }

  private Future<CheckResult> confirm() {
    if (isExplained() || !comparable || !tiers.isFresh(copy)) {
      return succeededFuture(unlessExplained(CheckResult.UNSURE));
    }
    return reload(
            found ->
                likeness
                    .fingerprintOf(found.content())
                    .map(second -> second == first && isComparable(found)))
        // A lease does not show that this node has every record: one may be on its way to it.
        .compose(steady -> steady ? coherence.barrier().map(true) : succeededFuture(false))
        .map(steady -> unlessExplained(judge(steady)));
  }

  private CheckResult judge(boolean steady) {
    // A copy that has expired within the grace was old no longer than an invalidation may take.
    if (!steady || !tiers.isFresh(copy)) {
      return CheckResult.UNSURE;
    }
    boolean written = copy.loadTime() == 0 && copy.inherits();
    return written ? CheckResult.UNLIKE_ITS_WRITE : CheckResult.DIFFERS;
  }

  /** Whether the same state of the origin would have given the copy's tokens. */
  private boolean isComparable(Reloaded found) {
    Content held = copy.content();
    Content loaded = found.content();
    return found.fromSameParts()
        && (held == null || loaded == null || held.encoding().kind() == loaded.encoding().kind());
  }

  private CheckResult unlessExplained(CheckResult result) {
    return isExplained() ? CheckResult.EXPLAINED : result;
  }

  private boolean isExplained() {
    return !tiers.isCurrent(copy)
        || coherence.owesInvalidation(
            Arrays.stream(copy.scopes()).map(Scopes::soft).toArray(), copy.begunAt())
        || !canTell(tiers)
        // While Redis was away, a relay could not invalidate, and it may not have caught up yet.
        || coherence.lapses() != lapses
        || coherence.hasDoneWithoutRedisSince(begunAt);
  }

  /** Whether this node would know of an invalidation. */
  static boolean canTell(Tiers tiers) {
    return tiers.mode() == Mode.NORMAL
        && tiers.isLeased()
        && !tiers.coherence().isRiding()
        && !tiers.owesSwitchBack();
  }

  private <T> Future<T> reload(Function<Reloaded, Future<T>> use) {
    return auditing.reloader().reload(copy, auditing.origin(), use);
  }
}
