package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.CorralCache;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Rotation;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.http.Product;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Of the part {@code growth}: the time and the messages of one invalidation, on 2 to 8 nodes. */
public final class ClusterGrowth {
  private static final int MOST = 8;
  private static final String ECHO = "echo";

  private final Host host;
  private final int calls;
  private final Ledger ledger = new Ledger();
  private final LongAdder messages = new LongAdder();
  private final List<Double> messagesEach = new ArrayList<>();

  private ClusterGrowth(Host host, int calls) {
    this.host = host;
    this.calls = calls;
  }

  public static void run(Host host, Run run) {
    new ClusterGrowth(host, run.scaled(300)).measure(run.rounds());
  }

  /** From the most nodes down, so that the few are not measured in colder code. */
  private void measure(Rotation rounds) {
    List<Host.Node> nodes = host.openCluster(MOST);
    List<CorralCache<Product>> caches = ledger.declare(nodes, "product");
    Wait.result(
        host.member(1).eventBus().consumer(ECHO, request -> request.reply(null)).completion());
    IntStream.range(0, MOST).forEach(this::countMessages);
    Wait.until("the echo answers", () -> Wait.result(floor().map(true).otherwise(false)));
    host.rate(
        1, 20 * calls, i -> caches.get(0).invalidate(Kind.key(i)).compose(confirmed -> floor()));
    Deque<String[]> rows = new ArrayDeque<>();
    for (int size = MOST; size >= 2; size--) {
      Host.settle(nodes.subList(0, size));
      rows.push(row(caches.subList(0, size), rounds));
      nodes.get(size - 1).close();
    }
    MarkdownTable table =
        new MarkdownTable(
            "Real nodes",
            "µs to confirm",
            "µs of one Redis and one bus round trip",
            "Ratio",
            "Messages an invalidation");
    rows.forEach(table::row);
    table.print();
  }

  private String[] row(List<CorralCache<Product>> caches, Rotation rounds) {
    messagesEach.clear();
    List<Sample> micros =
        rounds.interleave(
            List.<DoubleSupplier>of(
                () ->
                    ledger.checking(
                        host,
                        caches,
                        InvalidationRate.sample(calls),
                        () -> invalidate(caches.get(0))),
                () -> 1e6 / host.rate(1, calls, i -> floor())));
    return new String[] {
      whole(caches.size()),
      micros.get(0).spread(),
      micros.get(1).spread(),
      micros.get(0).over(micros.get(1)),
      decimal(Sample.of(messagesEach).median())
    };
  }

  private double invalidate(CorralCache<Product> cache) {
    messages.reset();
    double rate = host.rate(1, calls, i -> cache.invalidate(Kind.key(i)));
    messagesEach.add((double) messages.sum() / calls);
    return 1e6 / rate;
  }

  private Future<?> floor() {
    return host.bare(Command.PING).compose(pong -> host.member(0).eventBus().request(ECHO, null));
  }

  /** Requests and replies. Nothing is published for an invalidation that Redis logs. */
  private void countMessages(int member) {
    host.member(member)
        .eventBus()
        .addOutboundInterceptor(
            delivery -> {
              if (delivery.send()) {
                messages.increment();
              }
              delivery.next();
            });
  }
}
