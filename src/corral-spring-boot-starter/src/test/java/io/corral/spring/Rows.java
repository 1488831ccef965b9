package io.corral.spring;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands in for a database. It counts its reads, and can hold them up. */
final class Rows {
  private final Map<Object, String> rows = new ConcurrentHashMap<>();
  private final AtomicInteger reads = new AtomicInteger();
  private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

  void put(Object key, String value) {
    rows.put(key, value);
  }

  String read(Object key) {
    String row = rows.get(key);
    CompletableFuture<Void> held = gate;
    reads.incrementAndGet();
    Apps.result(held);
    return row;
  }

  int reads() {
    return reads.get();
  }

  /** Reads from now on find their row, and then wait for the result to be completed. */
  CompletableFuture<Void> hold() {
    gate = new CompletableFuture<>();
    return gate;
  }

  /** Later reads pass, while those that are held go on waiting. */
  void open() {
    gate = CompletableFuture.completedFuture(null);
  }

  void awaitReads(int count) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(1))
        .until(() -> reads() == count);
  }
}
