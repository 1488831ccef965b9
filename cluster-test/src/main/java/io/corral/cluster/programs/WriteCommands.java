package io.corral.cluster.programs;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.WriteMode;
import io.corral.cluster.history.Event.Fate;
import io.corral.cluster.history.Journal;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.programs.Commands.Command;
import io.corral.outbox.OutboxOptions;
import io.corral.outbox.OutboxRelay;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The commands for an application's caches that have a writer or an outbox. */
final class WriteCommands {
  private record Open(Stock stock, Journal journal) {}

  private record Relaying(String relay, PriceTraffic traffic) {}

  private final Vertx vertx;
  private final String node;
  private final Supplier<CacheOptions> options;
  private final Map<Integer, Endpoint> origins = new HashMap<>();
  private final Map<WriteMode, Open> stocks = new EnumMap<>(WriteMode.class);
  private final Map<WriteMode, StockTraffic> traffic = new EnumMap<>(WriteMode.class);
  private @Nullable Relaying relaying;

  WriteCommands(Vertx vertx, String node, Supplier<CacheOptions> options) {
    this.vertx = vertx;
    this.node = node;
    this.options = options;
  }

  Map<String, Command> all() {
    return Map.of(
        "/stock/open", this::openStock,
        "/stock/write", this::write,
        "/stock/start", this::startStock,
        "/stock/progress", params -> succeededFuture(open(params).stock().progress()),
        "/stock/close", this::closeStock,
        "/prices/start", this::startPrices,
        "/prices/progress",
            params -> succeededFuture(requireNonNull(relaying).traffic().progress()),
        "/prices/stop", params -> stopPrices());
  }

  private Future<?> openStock(MultiMap params) {
    WriteMode mode = modeOf(params);
    Journal journal = journal(params, mode.name());
    Stock stock = new Stock(Corral.of(vertx), options.get(), mode, origin(params), node, journal);
    stocks.put(mode, new Open(stock, journal));
    return succeededFuture();
  }

  /** Writes each {@code key} at once, and returns those whose write was not accepted. */
  private Future<?> write(MultiMap params) {
    List<String> removals = params.getAll("remove");
    List<String> refused = new ArrayList<>();
    List<Future<Boolean>> writes = new ArrayList<>();
    for (String key : params.getAll("key")) {
      writes.add(
          open(params)
              .stock()
              .write(key, removals.contains(key))
              .map(fate -> fate != Fate.ACCEPTED && refused.add(key)));
    }
    return Future.all(writes).map(refused);
  }

  private Future<?> startStock(MultiMap params) {
    Open open = open(params);
    Calls calls = new Calls(node, open.journal());
    traffic.put(
        modeOf(params),
        new StockTraffic(vertx, open.stock(), params.get("prefix"), calls, seedOf(params)));
    return succeededFuture();
  }

  private Future<?> closeStock(MultiMap params) {
    StockTraffic running = traffic.remove(modeOf(params));
    Journal journal = open(params).journal();
    Future<?> stopped = running == null ? succeededFuture() : running.stop();
    return stopped.andThen(ended -> journal.close()).mapEmpty();
  }

  private Future<?> startPrices(MultiMap params) {
    OutboxOptions outbox =
        new OutboxOptions().setUrl(params.get("url")).setPassword(params.get("password"));
    return vertx
        .deployVerticle(new OutboxRelay(outbox))
        .map(
            relay -> {
              Journal journal = journal(params, "prices");
              relaying =
                  new Relaying(
                      relay,
                      new PriceTraffic(
                          vertx, options.get(), origin(params), node, journal, seedOf(params)));
              return relay;
            });
  }

  private Future<?> stopPrices() {
    Relaying running = requireNonNull(relaying);
    relaying = null;
    return running.traffic().stop().compose(stopped -> vertx.undeploy(running.relay()));
  }

  private Open open(MultiMap params) {
    return requireNonNull(stocks.get(modeOf(params)), "the stock is not open");
  }

  private Endpoint origin(MultiMap params) {
    return origins.computeIfAbsent(
        Integer.valueOf(params.get("port")), port -> new Endpoint(vertx, port));
  }

  private Journal journal(MultiMap params, String part) {
    return new Journal(Path.of(params.get("history")), node + "-" + part);
  }

  private static WriteMode modeOf(MultiMap params) {
    return WriteMode.valueOf(params.get("mode"));
  }

  private static long seedOf(MultiMap params) {
    return Long.parseLong(params.get("seed"));
  }
}
