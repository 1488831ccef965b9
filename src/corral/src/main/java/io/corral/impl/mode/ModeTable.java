package io.corral.impl.mode;

import io.corral.Mode;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Every setting of the off switch that still matters, by cache. Any two tables merge into one, in
 * which the highest setting wins.
 */
public record ModeTable(Map<String, Setting> byCache) {
  /** In place of a cache's name. Its setting overrides all that are lower. */
  public static final String ALL_CACHES = "*";

  public static final ModeTable EMPTY = new ModeTable(Map.of());

  /**
   * One throw of the switch. The node's id breaks a tie of counters.
   *
   * <p>Every id is odd. A setting that ends a bypass has the even number below it, until the
   * cache's invalidation is confirmed. So the setting that says so outranks that one and no other,
   * also on a node of a release that knows nothing of this.
   */
  public record Setting(long counter, long node, Mode mode) {
    static final Setting NEVER = new Setting(0, 0, Mode.NORMAL);

    boolean owesInvalidation() {
      return counter > 0 && (node & 1) == 0;
    }

    Setting invalidated() {
      return new Setting(counter, node | 1, mode);
    }

    Setting max(Setting other) {
      int order =
          counter != other.counter
              ? Long.compare(counter, other.counter)
              : Long.compareUnsigned(node, other.node);
      return order >= 0 ? this : other;
    }
  }

  public Mode modeOf(String cache) {
    return governing(cache).mode;
  }

  /**
   * The settings by which a node gives a cache, or all, a mode.
   *
   * @param owed the caches whose invalidation it still owes, though that setting may be outranked
   */
  ModeTable change(String cache, Mode mode, long node, Set<String> owed) {
    long counter = highest().counter + 1;
    Predicate<String> owesAfter =
        one ->
            owed.contains(one)
                || owed.contains(ALL_CACHES)
                || (modeOf(one) == Mode.BYPASS && mode != Mode.BYPASS);
    boolean owes = owesAfter.test(cache);
    Map<String, Setting> changed = new TreeMap<>();
    changed.put(cache, new Setting(counter, owes ? node - 1 : node, mode));
    if (cache.equals(ALL_CACHES) && !owes) {
      // Only those that were bypassed lose their values.
      Stream.concat(byCache.keySet().stream(), owed.stream())
          .filter(owesAfter)
          .forEach(one -> changed.put(one, new Setting(counter + 1, node - 1, mode)));
    }
    return new ModeTable(changed);
  }

  public ModeTable merge(ModeTable other) {
    Map<String, Setting> merged = new TreeMap<>(byCache);
    other.byCache.forEach((cache, setting) -> merged.merge(cache, setting, Setting::max));
    Setting all = merged.getOrDefault(ALL_CACHES, Setting.NEVER);
    merged.values().removeIf(setting -> !setting.max(all).equals(setting));
    return new ModeTable(merged);
  }

  Setting highest() {
    return byCache.values().stream().reduce(Setting.NEVER, Setting::max);
  }

  Setting governing(String cache) {
    return settingOf(cache).max(settingOf(ALL_CACHES));
  }

  private Setting settingOf(String cache) {
    return byCache.getOrDefault(cache, Setting.NEVER);
  }
}
