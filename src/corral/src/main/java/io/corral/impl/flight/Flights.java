package io.corral.impl.flight;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The keys that this node is fetching, each with the reads that wait for it, in order of arrival.
 *
 * @param <R> a read
 */
public final class Flights<R> {
  private final Map<String, List<R>> waiting = new LinkedHashMap<>();

  public boolean has(String key) {
    return waiting.containsKey(key);
  }

  /** Adds a read to the key's flight. Returns true if that is new, and the caller must fly it. */
  public boolean join(String key, R read) {
    List<R> aboard = waiting.computeIfAbsent(key, absent -> new ArrayList<>(2));
    aboard.add(read);
    return aboard.size() == 1;
  }

  /** Ends the key's flight, and returns its reads. A later read starts a new one. */
  public List<R> land(String key) {
    return requireNonNull(waiting.remove(key));
  }

  public List<R> aboard(String key) {
    return waiting.getOrDefault(key, List.of());
  }

  public int size() {
    return waiting.size();
  }
}
