package io.corral.impl.cache;

import io.corral.Mode;
import java.util.Map;
import java.util.TreeMap;

/**
 * Every setting of the off switch that still matters, by cache. Any two tables merge into one, in
 * which the highest setting wins.
 */
public record ModeTable(Map<String, Setting> byCache) {
  /** In place of a cache's name. Its setting overrides all that are lower. */
  public static final String ALL_CACHES = "*";

  public static final ModeTable EMPTY = new ModeTable(Map.of());

  /** One throw of the switch. The node's id breaks a tie of counters. */
  public record Setting(long counter, long node, Mode mode) {
    static final Setting NEVER = new Setting(0, 0, Mode.NORMAL);

    Setting max(Setting other) {
      int order =
          counter != other.counter
              ? Long.compare(counter, other.counter)
              : Long.compareUnsigned(node, other.node);
      return order >= 0 ? this : other;
    }
  }

  public Mode modeOf(String cache) {
    return settingOf(cache).max(settingOf(ALL_CACHES)).mode;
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

  private Setting settingOf(String cache) {
    return byCache.getOrDefault(cache, Setting.NEVER);
  }
}
