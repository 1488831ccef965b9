package io.corral.impl.wiring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.impl.audit.Auditor;
import io.corral.impl.bus.Inquiries;
import io.corral.impl.bus.PubSubTransport;
import io.corral.impl.changes.Streams;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Outlook;
import io.corral.impl.coherence.Roster;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.coherence.View;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.Counters;
import io.corral.impl.memory.Budget;
import io.corral.impl.metrics.CacheMetrics;
import io.corral.impl.metrics.Outcome;
import io.corral.impl.read.CacheState;
import io.corral.impl.redis.RedisEvent;
import io.corral.impl.report.AuditReport;
import io.corral.impl.report.CallsReport;
import io.corral.impl.write.WritePath;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One node's part of {@link Corral#status}. Call it on the loop. */
final class StatusReport {
  private StatusReport() {}

  static JsonObject of(CorralOptions options, Engine engine, Map<String, NodeCache> caches) {
    Coherence coherence = engine.core().coherence();
    long now = engine.core().loop().now();
    Roster roster = coherence.roster();
    JsonArray peers = new JsonArray();
    roster
        .others()
        .forEach(
            node ->
                peers.add(
                    JsonObject.of(
                        "node", Inquiries.nameOf(node), "reached", roster.hasReached(node))));
    JsonObject byName = new JsonObject();
    caches.forEach((name, cache) -> byName.put(name, of(cache, now)));
    JsonObject modes = new JsonObject();
    engine
        .core()
        .modes()
        .table()
        .byCache()
        .forEach((cache, set) -> modes.put(cache, Fields.spelling(set.mode())));
    JsonObject settings = options.toJson();
    settings.remove("caches");
    Stamp position = coherence.view().stamp();
    Outlook outlook = coherence.outlook();
    JsonObject status =
        new JsonObject()
            .put("options", settings)
            .put("lease", lease(coherence, outlook, now, options.getRedis() != null))
            .put(
                "log",
                JsonObject.of(
                    "epoch",
                    hex(position.epoch()),
                    "position",
                    position.seq(),
                    "unlogged",
                    coherence.unlogged(),
                    "reached",
                    hex(outlook.reached()),
                    "serverIsKnown",
                    outlook.serverIsKnown(),
                    "admittedInMs",
                    NANOSECONDS.toMillis(outlook.admittedIn())))
            .put("memory", memory(engine.budget()))
            .put("peers", peers)
            .put("modes", modes)
            .put("elections", engine.core().election().size())
            .put("redisErrors", counts(engine.redisCounts().events(), RedisEvent.values()))
            .put("undeclaredInvalidations", engine.directory().undeclared().sum())
            .put("caches", byName);
    List<Streams.StreamProgress> streams = engine.core().streams().progress();
    if (!streams.isEmpty()) {
      status.put("changes", changes(streams, now));
    }
    if (engine.transport() instanceof PubSubTransport pubSub) {
      status.put("pubSub", JsonObject.of("refusal", pubSub.refusal()));
    }
    return engine.redisRefusal() == null
        ? status
        : status.put("redisRefusal", engine.redisRefusal());
  }

  /**
   * Where this node needs more of a stream than its reader follows, that comes last, and counts.
   */
  private static JsonObject changes(List<Streams.StreamProgress> streams, long now) {
    JsonObject byName = new JsonObject();
    for (Streams.StreamProgress stream : streams) {
      byName.put(
          stream.name(),
          new JsonObject()
              .put("reader", stream.reader() == 0 ? null : Inquiries.nameOf(stream.reader()))
              .put("lagMs", NANOSECONDS.toMillis(stream.lag(now)))
              .put("maxLagMs", NANOSECONDS.toMillis(stream.maxLag())));
    }
    return byName;
  }

  private static JsonObject memory(Budget budget) {
    JsonObject byUse = new JsonObject();
    JsonObject refusals = new JsonObject();
    long used = 0;
    for (Use use : Use.values()) {
      long bytes = budget.used(use);
      used += bytes;
      byUse.put(Fields.spelling(use), bytes);
      refusals.put(Fields.spelling(use), budget.refusals(use));
    }
    return new JsonObject()
        .put("limit", budget.limit())
        .put("forTiers", budget.forTiers())
        .put("forWork", budget.forWork())
        .put("used", used)
        .put("byUse", byUse)
        .put("refusals", refusals);
  }

  private static JsonObject lease(Coherence coherence, Outlook outlook, long now, boolean ends) {
    View view = coherence.view();
    JsonObject lease = JsonObject.of("held", view.isLeased(now), "riding", coherence.isRiding());
    if (ends) {
      lease.put("remainingMs", NANOSECONDS.toMillis(Math.max(0, view.leaseUntil() - now)));
      lease.put("rideMs", NANOSECONDS.toMillis(outlook.ride()));
      if (outlook.noRide() != null) {
        lease.put("noRide", outlook.noRide());
      }
    }
    return coherence.trouble() == null ? lease : lease.put("trouble", coherence.trouble());
  }

  private static JsonObject of(NodeCache cache, long now) {
    Duration timeout = cache.options().getLoadTimeout();
    CacheState state = cache.reader().state();
    JsonObject json =
        new JsonObject()
            .put("options", cache.options().toJson())
            .put("mode", Fields.spelling(state.mode()))
            .put("canLoad", cache.loaders().isAvailable())
            .put("canWrite", cache.writes().writers().isAvailable())
            .put("localEntries", state.localEntries())
            .put("localBytes", state.localBytes())
            .put("localLimit", state.localLimit())
            .put("flights", state.flights())
            .put("runningLoads", state.runningLoads())
            .put("waitingLoads", state.waitingLoads())
            .put("loads", CallsReport.of(cache.metrics().loads(), timeout, now))
            .put("writes", CallsReport.of(cache.writes().path().watch(), timeout, now))
            .put("loadTimeMs", cache.metrics().loadTime() / 1e6)
            .put("counts", counts(cache.metrics()));
    Auditor auditor = cache.auditor();
    if (auditor != null) {
      json.put("audit", AuditReport.of(cache.metrics().counters(), auditor.latest(), now));
    }
    return cache.options().writesBehind()
        ? json.put("backlog", backlog(cache.writes().path()))
        : json;
  }

  private static JsonObject backlog(WritePath writes) {
    WriteQueue.State state = writes.backlog();
    JsonObject backlog =
        JsonObject.of(
            "writes",
            state.writes(),
            "deadLetters",
            state.letters(),
            "bytes",
            state.bytes(),
            "ageMs",
            NANOSECONDS.toMillis(state.age()));
    return writes.trouble() == null ? backlog : backlog.put("trouble", writes.trouble());
  }

  private static JsonObject counts(CacheMetrics metrics) {
    JsonObject counts = new JsonObject();
    for (Outcome outcome : Outcome.values()) {
      counts.put("get_" + Fields.spelling(outcome), metrics.reads().count(outcome));
    }
    return counts.mergeIn(counts(metrics.counters(), CacheEvent.values()));
  }

  private static <E extends Enum<E>> JsonObject counts(Counters<E> counters, E[] kinds) {
    JsonObject counts = new JsonObject();
    for (E kind : kinds) {
      counts.put(kind.name().toLowerCase(Locale.ROOT), counters.of(kind).sum());
    }
    return counts;
  }

  private static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }
}
