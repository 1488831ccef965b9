package io.corral.cluster.bench.overload;

import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the origin in one JVM has loaded and been written, for each burst that is under way. A
 * burst's keys are its prefix, a hyphen and a number. Any thread may call it.
 */
final class Books {
  /** One burst's page. */
  static final class Page {
    private final BitSet written = new BitSet();
    private long loads;

    synchronized long loads() {
      return loads;
    }

    /** How many of the keys with these numbers have not been written. */
    synchronized long lacking(BitSet numbers) {
      return numbers.stream().filter(number -> !written.get(number)).count();
    }

    private synchronized void onLoad() {
      loads++;
    }

    private synchronized void onWrite(int number) {
      written.set(number);
    }
  }

  private final Map<String, Page> pages = new ConcurrentHashMap<>();

  Page open(String prefix) {
    return pages.computeIfAbsent(prefix, absent -> new Page());
  }

  void close(String prefix) {
    pages.remove(prefix);
  }

  void onLoad(String key) {
    Page page = pageOf(key);
    if (page != null) {
      page.onLoad();
    }
  }

  void onWrite(String key) {
    Page page = pageOf(key);
    if (page != null) {
      page.onWrite(Integer.parseInt(key.substring(key.indexOf('-') + 1)));
    }
  }

  private @Nullable Page pageOf(String key) {
    return pages.get(key.substring(0, key.indexOf('-')));
  }
}
