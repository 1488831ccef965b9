package io.corral.impl.wiring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.bus.Inquiries;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Roster;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.Counters;
import io.corral.impl.redis.RedisEvent;
import io.corral.impl.report.Attendance;
import io.corral.impl.report.RecentEvents;
import io.corral.impl.time.Loop;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Notes what comes and goes while no operator is looking: nodes, epochs, and troubles that are only
 * counted. Make and use it on the loop.
 */
final class Lookout {
  private static final long INTERVAL = MILLISECONDS.toNanos(250);
  private static final List<RedisEvent> REDIS_TROUBLES =
      List.of(
          RedisEvent.SCRIPT_ERROR,
          RedisEvent.FULL,
          RedisEvent.ERROR,
          RedisEvent.PASSWORD_REFUSED,
          RedisEvent.TIMEOUT,
          RedisEvent.DISCONNECTED);
  private static final List<CacheEvent> CACHE_TROUBLES =
      List.of(
          CacheEvent.VALUE_TOO_LARGE,
          CacheEvent.TOO_MANY_TAGS,
          CacheEvent.CORRUPT_ENTRY,
          CacheEvent.UNDECODABLE_VALUE,
          CacheEvent.REDIS_READ_SKIPPED,
          CacheEvent.REDIS_WRITE_SKIPPED);

  private static final int MOST_FORBIDDEN = 10;

  /** How many of a cache's loads could be stored, and how many could not. */
  private record Loads(long allowed, long forbidden) {}

  private final Engine engine;
  private final Loop loop;
  private final Coherence coherence;
  private final Inquiries inquiries;
  private final Map<String, NodeCache> caches;
  private final Attendance attendance;
  private final CrowdedQueues queues;
  private final Set<Long> beingAsked = new HashSet<>();
  private final RecentEvents ofNode = new RecentEvents();
  private final RecentEvents refusals = new RecentEvents();
  private final Map<String, RecentEvents> ofCaches = new HashMap<>();
  private final Map<String, Loads> lastAllowed = new HashMap<>();
  private long epoch = Stamp.NONE.epoch();
  private long epochChangedAt = -1;
  private Loop.Timer timer;

  Lookout(Engine engine, Inquiries inquiries, Map<String, NodeCache> caches) {
    this.engine = engine;
    this.loop = engine.core().loop();
    this.coherence = engine.core().coherence();
    this.inquiries = inquiries;
    this.caches = caches;
    this.attendance = new Attendance(engine.core().lease());
    this.queues = new CrowdedQueues(engine);
    this.timer = loop.schedule(INTERVAL, this::keepLooking);
  }

  /** Brought up to date. */
  Attendance attendance() {
    lookAtNodes();
    return attendance;
  }

  /** Adds what it has noted to this node's status. */
  void addTo(JsonObject status) {
    lookAtCounts();
    long now = loop.now();
    status.put("left", attendance().left(now)).put("recent", ofNode.names(now));
    status.getJsonObject("memory").put("refusing", refusals.names(now));
    if (epochChangedAt >= 0) {
      status.getJsonObject("log").put("newEpochAgeMs", NANOSECONDS.toMillis(now - epochChangedAt));
    }
    JsonObject byName = status.getJsonObject("caches");
    for (String name : byName.fieldNames()) {
      JsonObject cache = byName.getJsonObject(name).put("recent", eventsOf(name).names(now));
      if (cache.containsKey("backlog") && queues.isAtRisk(name)) {
        cache.getJsonObject("backlog").put("noEviction", true);
      }
    }
  }

  void stop() {
    timer.cancel();
  }

  private void keepLooking() {
    timer = loop.schedule(INTERVAL, this::keepLooking);
    lookAtNodes();
    lookAtCounts();
  }

  private void lookAtNodes() {
    Roster roster = coherence.roster();
    attendance.look(roster.others(), roster::hasDeparted, loop.now());
    // Asked now, since it cannot be once it has died.
    for (long node : roster.others()) {
      if (attendance.isStranger(node) && roster.hasReached(node) && beingAsked.add(node)) {
        // A node of an earlier version takes it for one about an unknown cache, and gives its
        // address.
        inquiries
            .ask(node, JsonObject.of("about", "node", "cache", ""))
            .onSuccess(
                answer -> {
                  beingAsked.remove(node);
                  attendance.onIntroduced(answer, loop.now());
                });
      }
    }
  }

  private void lookAtCounts() {
    long now = loop.now();
    long current = coherence.view().stamp().epoch();
    if (current != epoch && epoch != Stamp.NONE.epoch()) {
      epochChangedAt = now;
    }
    epoch = current;
    ofNode.look("lease_lapse", coherence.lapses(), now);
    for (RedisEvent event : REDIS_TROUBLES) {
      ofNode.look(nameOf(event), engine.redisCounts().events().of(event).sum(), now);
    }
    for (Use use : Use.values()) {
      refusals.look(nameOf(use), engine.budget().refusals(use), now);
    }
    caches.forEach(
        (name, cache) -> {
          for (CacheEvent event : CACHE_TROUBLES) {
            long total = cache.metrics().counters().of(event).sum();
            if (total > 0) {
              eventsOf(name).look(nameOf(event), total, now);
            }
          }
          lookAtForbidden(name, cache.metrics().counters(), now);
          if (cache.options().writesBehind()) {
            queues.look(name, now);
          }
        });
  }

  /** A loader may well forbid storing some values. It is trouble only if it forbids all. */
  private void lookAtForbidden(String cache, Counters<CacheEvent> counters, long now) {
    long forbidden = counters.of(CacheEvent.STORING_FORBIDDEN).sum();
    if (forbidden == 0) {
      return;
    }
    long allowed = counters.of(CacheEvent.KEY_LOADED).sum() - forbidden;
    Loads since = lastAllowed.getOrDefault(cache, new Loads(0, 0));
    if (allowed != since.allowed) {
      lastAllowed.put(cache, new Loads(allowed, forbidden));
    } else if (forbidden - since.forbidden >= MOST_FORBIDDEN) {
      eventsOf(cache).look(nameOf(CacheEvent.STORING_FORBIDDEN), forbidden, now);
    }
  }

  private RecentEvents eventsOf(String cache) {
    return ofCaches.computeIfAbsent(cache, absent -> new RecentEvents());
  }

  private static String nameOf(Enum<?> event) {
    return event.name().toLowerCase(Locale.ROOT);
  }
}
