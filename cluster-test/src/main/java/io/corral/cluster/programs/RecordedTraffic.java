package io.corral.cluster.programs;

import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Entry;
import io.corral.Source;
import io.corral.cluster.history.Event;
import io.corral.cluster.history.Journal;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.Json;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** A node's readers and writers, which record every call. Use it on one context. */
final class RecordedTraffic {
  private static final int KEYS = 48;
  private static final int TICK_MILLIS = 50;
  private static final int READS_A_TICK = 8;
  private static final int TICKS_A_WRITE = 4;

  private final Vertx vertx;
  private final CorralCache<Product> products;
  private final Endpoint origin;
  private final String node;
  private final Journal journal;
  private final Random random;
  private final Calls reading;
  private final Calls writing;
  private final long timer;
  private long reads;
  private long localHits;
  private long confirmed;

  RecordedTraffic(
      Vertx vertx,
      CorralCache<Product> products,
      Endpoint origin,
      String node,
      Journal journal,
      long seed) {
    this.vertx = vertx;
    this.products = products;
    this.origin = origin;
    this.node = node;
    this.journal = journal;
    this.random = new Random(seed);
    this.reading = new Calls(node, journal);
    this.writing = new Calls(node, journal);
    this.timer = vertx.setPeriodic(TICK_MILLIS, id -> tick());
  }

  Progress progress() {
    return new Progress(reads, localHits, confirmed);
  }

  /** Ends when every call has. */
  Future<?> stop() {
    vertx.cancelTimer(timer);
    return Future.join(reading.ended(), writing.ended()).andThen(ended -> journal.close());
  }

  private void tick() {
    for (int i = 0; i < READS_A_TICK && reading.hasRoom(); i++) {
      reading.track(read(nextKey()));
    }
    if (random.nextInt(TICKS_A_WRITE) == 0 && writing.hasRoom()) {
      writing.track(random.nextInt(3) == 0 ? update(nextKey()) : write(nextKey()));
    }
  }

  /** Skewed, so that some keys are raced for, and others keep an old copy through a whole fault. */
  private String nextKey() {
    return "busy-" + random.nextInt(1 + random.nextInt(KEYS));
  }

  private Future<?> read(String key) {
    long began = System.nanoTime();
    return products.getEntry(key).map(entry -> noteRead(key, began, entry));
  }

  private Event noteRead(String key, long began, Entry<Product> entry) {
    Product product = entry.value();
    if (product == null || !product.key().equals(key)) {
      throw new IllegalStateException("a read of " + key + " returned " + product);
    }
    reads++;
    localHits += entry.source() == Source.LOCAL ? 1 : 0;
    return note(new Event.Read(node, began, key, product.revision(), entry.source()));
  }

  private Future<?> write(String key) {
    return edit(key)
        .compose(
            edited -> {
              long began = System.nanoTime();
              return Catalog.isConfirmed(invalidate(key))
                  .map(sure -> noteWrite(key, began, edited.revision(), sure));
            });
  }

  private Future<?> update(String key) {
    long began = System.nanoTime();
    // An update that goes unconfirmed does not return its value.
    AtomicInteger revision = new AtomicInteger();
    Future<?> update =
        products.update(
            key,
            (same, load) -> {
              load.tag(Catalog.tagOf(key));
              return edit(key).onSuccess(edited -> revision.set(edited.revision()));
            });
    return Catalog.isConfirmed(update.mapEmpty())
        .map(sure -> noteWrite(key, began, revision.get(), sure));
  }

  private Future<Product> edit(String key) {
    return origin
        .send(HttpMethod.POST, "/" + key)
        .map(reply -> Json.decodeValue(reply.body(), Product.class));
  }

  private Event noteWrite(String key, long began, int revision, boolean sure) {
    confirmed += sure ? 1 : 0;
    return note(new Event.Write(node, began, System.nanoTime(), key, revision, sure));
  }

  /** Never the whole cache, which would wipe out the stale copies that a fault has left. */
  private Future<Void> invalidate(String key) {
    return random.nextInt(10) == 0
        ? Corral.of(vertx).invalidateTag(Catalog.tagOf(key))
        : products.invalidate(key);
  }

  private Event note(Event event) {
    journal.add(event);
    return event;
  }
}
