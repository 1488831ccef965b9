package io.corral.impl.read;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The keys that this node is fetching, each with the reads that wait for it, in order of arrival.
 */
final class Flights {
  private final Map<String, List<Read>> waiting = new LinkedHashMap<>();

  boolean has(String key) {
    return waiting.containsKey(key);
  }

  /** Adds a read to the key's flight. Returns true if that is new, and the caller must fly it. */
  boolean join(String key, Read read) {
    List<Read> aboard = waiting.computeIfAbsent(key, absent -> new ArrayList<>(2));
    aboard.add(read);
    return aboard.size() == 1;
  }

  /** Ends the key's flight, and returns its reads. A later read starts a new one. */
  List<Read> land(String key) {
    return requireNonNull(waiting.remove(key));
  }

  List<Read> aboard(String key) {
    return waiting.getOrDefault(key, List.of());
  }

  int size() {
    return waiting.size();
  }
}
