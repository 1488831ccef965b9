package io.corral.impl.mode;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.Mode;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.value.Copy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Rule 17: the caches that have left {@code bypass}, and whose invalidation is not yet confirmed.
 * Until it is, the node serves nothing of theirs from before. Use it on the loop.
 *
 * <p>A setting is a counter, a node id and a mode. One that ends a bypass says that it owes an
 * invalidation by an even node id. The node that set the mode invalidates at once, and any other
 * after a second. The same setting with the odd id then says that it is done. A node that sees a
 * bypass end without such a setting owes the invalidation itself.
 */
public final class SwitchBacks {
  /**
   * Another node's load is dated by two estimates of Redis's clock. Each may be off by a slow sync,
   * and by its drift during an outage.
   */
  private static final long CLOCK_ERROR = SECONDS.toNanos(2);

  /** The invalidation of one cache, or of all. */
  static final class Owed {
    private final String cache;
    private final long scope;
    private final ModeTable.Setting setting;
    private final long since;
    private boolean underWay;

    private Owed(String cache, ModeTable.Setting setting, long since) {
      this.cache = cache;
      this.scope = cache.equals(ModeTable.ALL_CACHES) ? Scopes.ALL : Scopes.ofCache(cache);
      this.setting = setting;
      this.since = since;
    }
  }

  private final Map<String, Owed> byCache = new TreeMap<>();

  static long[] scopesOf(List<Owed> due) {
    return due.stream().mapToLong(owed -> owed.scope).toArray();
  }

  Set<String> caches() {
    return Set.copyOf(byCache.keySet());
  }

  public boolean anyOwed() {
    return !byCache.isEmpty();
  }

  /** Whether a copy may be from before a bypass, or made from such a value. */
  public boolean covers(Copy copy) {
    return covers(copy, 0);
  }

  /** The same, for a copy that has just come from Redis or another node. */
  public boolean coversArrival(Copy copy) {
    return covers(copy, CLOCK_ERROR);
  }

  private boolean covers(Copy copy, long margin) {
    return anyOwed()
        && byCache.values().stream()
            .filter(owed -> copy.begunAt() <= owed.since + margin || copy.inherits())
            .anyMatch(owed -> copy.carries(owed.scope));
  }

  void onChange(ModeTable before, ModeTable after, long now) {
    Set<String> named = new TreeSet<>(before.byCache().keySet());
    named.addAll(after.byCache().keySet());
    for (String cache : named) {
      ModeTable.Setting setting = after.governing(cache);
      if (setting.equals(before.governing(cache))) {
        continue;
      }
      Owed known = byCache.get(cache);
      if (setting.owesInvalidation()) {
        if (after.byCache().containsKey(cache)) {
          byCache.put(cache, new Owed(cache, setting, now));
        }
      } else if (before.modeOf(cache) == Mode.BYPASS && setting.mode() != Mode.BYPASS) {
        // The node that set it had missed the bypass, or is of a release that invalidates nothing.
        byCache.put(cache, new Owed(cache, setting, now));
      } else if (known != null && setting.equals(known.setting.invalidated())) {
        byCache.remove(cache);
      }
    }
  }

  /** Takes those that have been owed since this time, and are not under way. */
  List<Owed> begin(long owedSince) {
    List<Owed> due =
        byCache.values().stream()
            .filter(owed -> !owed.underWay && owed.since <= owedSince)
            .toList();
    due.forEach(owed -> owed.underWay = true);
    return due;
  }

  void onFailed(List<Owed> due) {
    due.forEach(owed -> owed.underWay = false);
  }

  /** Returns the settings that say so to the other nodes. */
  ModeTable onConfirmed(List<Owed> due) {
    Map<String, ModeTable.Setting> settings = new TreeMap<>();
    for (Owed owed : due) {
      byCache.remove(owed.cache, owed);
      if (owed.setting.owesInvalidation()) {
        settings.put(owed.cache, owed.setting.invalidated());
      }
    }
    return new ModeTable(settings);
  }
}
