package io.corral.outbox;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.Corral;
import io.corral.impl.outbox.Relaying;
import io.corral.impl.time.Loop;
import io.corral.spi.RunningNode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.concurrent.Executors;

/** Assembles one relay and its watch on the backlog. Call it on the relay's context. */
final class PostgresOutbox {
  /** Rows whose batch takes longer are left to the next relay. */
  private static final long STOP_TIMEOUT = SECONDS.toNanos(2);

  private final Context context;
  private final OutboxOptions options;
  private final Loop loop;
  private final RelayReports reports;
  private final BacklogWatch watch;
  private final PostgresTable table;
  private final Relaying relaying;

  PostgresOutbox(Context context, Corral corral, OutboxOptions options) {
    this.context = context;
    this.options = options;
    String name = options.getUrl() + ", schema " + options.getSchema() + ",";
    this.loop = new ContextLoop(context);
    RunningNode node = RunningNode.of(corral);
    OutboxMetrics metrics = OutboxMetrics.of(context.owner());
    node.showInStatus("outbox", metrics::status);
    this.reports = new RelayReports(loop, name, metrics, metrics.share(node.meterRegistry(), name));
    this.watch = new BacklogWatch(context, loop, options, reports);
    this.table = new PostgresTable(context, loop, options, node.namespace());
    this.relaying =
        new Relaying(loop, table, corral::invalidate, options.getPollInterval().toNanos(), reports);
  }

  /** Fails only for what waiting cannot mend, and has then stopped. */
  Future<?> start() {
    return checkFiles()
        .compose(sound -> checkDatabase(), unsound -> failedFuture(LastingFailure.explain(unsound)))
        .onFailure(refusal -> close())
        .onSuccess(
            usable -> {
              watch.keepMeasuring();
              if (options.isRelay()) {
                relaying.start();
              }
            });
  }

  Future<?> stop() {
    return loop.within(STOP_TIMEOUT, relaying.stop()).otherwiseEmpty().andThen(over -> close());
  }

  private Future<?> checkDatabase() {
    return watch
        .measure()
        .compose(backlog -> options.isRelay() ? table.check() : succeededFuture())
        .recover(
            failure ->
                LastingFailure.explain(failure) instanceof LastingFailure refusal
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
