package io.corral.impl.postgres;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Loop;
import io.corral.impl.metrics.OutboxMetrics;
import io.corral.impl.outbox.Relaying;
import io.corral.impl.wiring.Node;
import io.corral.outbox.OutboxOptions;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import java.util.concurrent.Executors;

/** Assembles one relay and its watch on the backlog. Call it on the relay's context. */
public final class PostgresOutbox {
  /** Rows whose batch takes longer are left to the next relay. */
  private static final long STOP_TIMEOUT = SECONDS.toNanos(2);

  private final ContextInternal context;
  private final OutboxOptions options;
  private final Loop loop;
  private final Reports reports;
  private final BacklogWatch watch;
  private final PostgresTable table;
  private final Relaying relaying;

  public PostgresOutbox(Context verticle, Node node, OutboxOptions options) {
    this.context = (ContextInternal) verticle;
    this.options = options;
    String name = options.getUrl() + ", schema " + options.getSchema() + ",";
    this.loop = new ContextLoop(context);
    this.reports =
        new Reports(
            loop, name, OutboxMetrics.of(context.owner()).share(node.meterRegistry(), name));
    this.watch = new BacklogWatch(context, loop, options, reports);
    this.table = new PostgresTable(context, loop, options, node.namespace());
    this.relaying =
        new Relaying(loop, table, node::invalidate, options.getPollInterval().toNanos(), reports);
  }

  /** Fails only for what waiting cannot mend, and has then stopped. */
  public Future<?> start() {
    return checkFiles()
        .compose(sound -> checkDatabase(), unsound -> failedFuture(Refusal.explain(unsound)))
        .onFailure(refusal -> close())
        .onSuccess(
            usable -> {
              watch.keepMeasuring();
              if (options.isRelay()) {
                relaying.start();
              }
            });
  }

  public Future<?> stop() {
    return loop.within(STOP_TIMEOUT, relaying.stop()).otherwiseEmpty().andThen(over -> close());
  }

  private Future<?> checkDatabase() {
    return watch
        .measure()
        .compose(backlog -> options.isRelay() ? table.check() : succeededFuture())
        .recover(
            failure ->
                Refusal.explain(failure) instanceof Refusal refusal
                    ? failedFuture(refusal)
                    : succeededFuture());
  }

  private Future<?> checkFiles() {
    return context.executeBlocking(
        Executors.callable(() -> Dialing.checkFiles(context.owner(), options)));
  }

  private void close() {
    watch.stop();
    table.close();
    reports.close();
  }
}
