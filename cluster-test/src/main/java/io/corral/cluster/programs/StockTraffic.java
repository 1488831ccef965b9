package io.corral.cluster.programs;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Random;

/**
 * A node's readers and writers of a {@link Stock}. All nodes move on to new keys as time passes, so
 * that each key soon has a last write, whose loss no later one can hide.
 */
final class StockTraffic {
  private static final int TICK_MILLIS = 50;
  private static final int TICKS_A_WRITE = 3;
  private static final long NANOS_A_KEY = MILLISECONDS.toNanos(250);
  private static final int KEYS_WRITTEN = 4;
  private static final int KEYS_READ = 16;

  private final Vertx vertx;
  private final Stock stock;
  private final String prefix;
  private final Calls calls;
  private final Random random;
  private final long timer;

  StockTraffic(Vertx vertx, Stock stock, String prefix, Calls calls, long seed) {
    this.vertx = vertx;
    this.stock = stock;
    this.prefix = prefix;
    this.calls = calls;
    this.random = new Random(seed);
    this.timer = vertx.setPeriodic(TICK_MILLIS, id -> tick());
  }

  /** Ends when every call has. */
  Future<?> stop() {
    vertx.cancelTimer(timer);
    return calls.ended();
  }

  private void tick() {
    calls.track(stock.read(recentKey(KEYS_WRITTEN)));
    calls.track(stock.read(recentKey(KEYS_READ)));
    if (random.nextInt(TICKS_A_WRITE) == 0 && calls.hasRoom()) {
      calls.track(stock.write(recentKey(KEYS_WRITTEN), random.nextInt(5) == 0));
    }
  }

  private String recentKey(int among) {
    return prefix + "-" + (System.nanoTime() / NANOS_A_KEY - random.nextInt(among));
  }
}
