package io.corral.impl.audit;

import io.corral.impl.config.Sizes;
import io.corral.impl.value.Weights;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;

/** A few of the keys that were served lately. Each is in it once, so a hot one hides no others. */
final class ServedKeys {
  private static final long MOST_BYTES = 32 * Sizes.KB;

  /** A key's place in the list and in the set. */
  private static final int BYTES_A_KEY = 48;

  private final List<String> keys = new ArrayList<>();
  private final Set<String> known = new HashSet<>();
  private long bytes;

  /** With whether it may take the place of others, if there is no room. */
  void add(String key, boolean displaces, RandomGenerator random) {
    if ((displaces || bytes + costOf(key) <= MOST_BYTES) && known.add(key)) {
      keys.add(key);
      bytes += costOf(key);
      while (bytes > MOST_BYTES) {
        take(random);
      }
    }
  }

  /** Removes any one of them. There must be one. */
  String take(RandomGenerator random) {
    int last = keys.size() - 1;
    String key = keys.set(random.nextInt(keys.size()), keys.get(last));
    keys.remove(last);
    known.remove(key);
    bytes -= costOf(key);
    return key;
  }

  void clear() {
    keys.clear();
    known.clear();
    bytes = 0;
  }

  boolean isEmpty() {
    return keys.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  private static long costOf(String key) {
    return BYTES_A_KEY + Weights.ofText(key);
  }
}
