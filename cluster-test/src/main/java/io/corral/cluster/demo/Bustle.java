package io.corral.cluster.demo;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.workload.SkewedKeys;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonArray;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * A shop's day, without end: skewed reads, edits, and shoppers whose lists of viewed products are
 * written behind. Each minute has a sale, in which prices change often and the origin is slow.
 */
final class Bustle {
  private static final int TICKS_A_SECOND = 10;
  private static final int READS_A_TICK = 15;
  private static final int SHOPPERS = 40;
  private static final int SALE_BEGINS = 30;
  private static final int SALE_SECONDS = 15;

  /** For each node, so that one which is frozen holds up only its own share. */
  private static final int MAX_UNDER_WAY = 100;

  private final Shop shop;
  private final List<String> keys = SkewedKeys.generate(100_000, 5_000);
  private final SplittableRandom random = new SplittableRandom(1);
  private final int[] underWay;
  private long ticks;
  private int failures;
  private String lastFailure = "";

  private Bustle(Shop shop) {
    this.shop = shop;
    this.underWay = new int[shop.nodes().size()];
  }

  /**
   * It runs on the context, and outlasts failures, so that a node can be stopped to see what
   * happens.
   */
  static void start(Context context, Shop shop) {
    Bustle bustle = new Bustle(shop);
    context.runOnContext(
        start -> {
          long timer = context.owner().setPeriodic(1000 / TICKS_A_SECOND, id -> bustle.tick());
          // After Ctrl-C, requests would fail only because the nodes have gone.
          Runtime.getRuntime()
              .addShutdownHook(new Thread(() -> context.owner().cancelTimer(timer)));
        });
  }

  private void tick() {
    double seconds = (double) ticks++ / TICKS_A_SECOND;
    double intoSale = Math.min(1, Math.max(0, (seconds % 60 - SALE_BEGINS) / SALE_SECONDS));
    double rush = Math.sin(Math.PI * intoSale);
    Duration delay = Duration.ofMillis(Math.round(25 + 10 * Math.sin(seconds / 4) + 250 * rush));
    shop.origin().setDelay(delay);
    shop.viewed().setDelay(delay.multipliedBy(4));

    for (int read = 0; read < READS_A_TICK; read++) {
      send(node -> node.get(Shop.pathOf(anyKey())));
    }
    for (double edits = 0.2 + 1.5 * rush; edits > random.nextDouble(); edits--) {
      edit(anyKey());
    }
    send(node -> node.get(anyShopper()));
    if (ticks % 2 == 0) {
      JsonArray viewed = new JsonArray();
      random.ints(random.nextInt(1, 30), 0, keys.size()).mapToObj(keys::get).forEach(viewed::add);
      send(node -> node.send(HttpMethod.PUT, anyShopper(), viewed.toBuffer()));
    }
    if (ticks % (10 * TICKS_A_SECOND) == 0 && failures > 0) {
      System.out.println(
          "Requests that failed in 10 s: " + failures + ". The last: " + lastFailure);
      failures = 0;
    }
  }

  private void edit(String key) {
    send(
        node -> {
          shop.origin().edit(key);
          return node.send(HttpMethod.DELETE, Shop.pathOf(key));
        });
  }

  private void send(Function<Endpoint, Future<?>> request) {
    int node = random.nextInt(underWay.length);
    if (underWay[node] < MAX_UNDER_WAY) {
      underWay[node]++;
      request
          .apply(shop.nodes().get(node))
          .onComplete(ended -> underWay[node]--)
          .onFailure(
              cause -> {
                failures++;
                lastFailure = String.valueOf(cause.getMessage()).strip();
              });
    }
  }

  private String anyKey() {
    return keys.get(random.nextInt(keys.size()));
  }

  private String anyShopper() {
    return "/v1/caches/viewed/entries/shopper-" + random.nextInt(1, SHOPPERS + 1);
  }
}
