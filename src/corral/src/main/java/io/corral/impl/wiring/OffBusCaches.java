package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.bus.Inquiries;
import io.corral.impl.coherence.Roster;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.request.ModeChange;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Refuses the changes from the event bus that name a cache which stays off it. The bus deals a
 * request to any node, so one that does not declare the cache asks the others.
 */
final class OffBusCaches {
  /** What the question to other nodes is about, and the field of their answer. */
  static final String TOPIC = "offBus";

  /** So a stream of invalidations costs one round of questions a second. */
  private static final long REMEMBERED = SECONDS.toNanos(1);

  private static final long CALL_BYTES = Sizes.KB;

  private final NodeLoop loop;
  private final Roster roster;
  private final Inquiries inquiries;
  private final Map<String, NodeCache> caches;
  private final Account waiting;

  // Only the loop uses these.
  private final Map<Long, List<String>> byNode = new HashMap<>();
  private Future<?> asked = succeededFuture();
  private long askAgainAt;

  OffBusCaches(NodeLoop loop, Engine engine, Inquiries inquiries, Map<String, NodeCache> caches) {
    this.loop = loop;
    this.roster = engine.core().coherence().roster();
    this.inquiries = inquiries;
    this.caches = caches;
    this.waiting = engine.budget().urgentAccount(Use.INVALIDATIONS, null);
  }

  /** Those of this node. */
  static List<String> among(Map<String, NodeCache> caches) {
    return caches.values().stream()
        .filter(cache -> !Audience.BUS.sees(cache))
        .map(NodeCache::name)
        .toList();
  }

  /** Tags pass: a value that outlived the invalidation of its tag would break Fresh. */
  Future<Void> check(Invalidation invalidation) {
    Map<String, List<String>> keys = invalidation.getKeys();
    Set<String> named = new HashSet<>(invalidation.getCaches());
    named.addAll(keys.keySet());
    if (named.stream().allMatch(this::isOnBusHere)) {
      return succeededFuture();
    }
    long bytes =
        Stream.concat(keys.values().stream(), Stream.of(invalidation.getTags(), named))
            .flatMap(texts -> texts.stream())
            .mapToLong(Weights::ofText)
            .sum();
    return refuseAny(named::contains, bytes, "use Java or HTTP");
  }

  Future<Void> check(ModeChange change) {
    String cache = change.cache();
    if (cache == null) {
      return refuseAny(any -> true, 0, "name a cache, or use Java or HTTP");
    }
    return isOnBusHere(cache) ? succeededFuture() : refuseAny(cache::equals, 0, "use Java or HTTP");
  }

  private boolean isOnBusHere(String name) {
    NodeCache cache = caches.get(name);
    return cache != null && Audience.BUS.sees(cache);
  }

  private Future<Void> refuseAny(Predicate<String> concerned, long heldBytes, String advice) {
    return waiting
        .admit(CALL_BYTES + heldBytes, charge -> loop.call(waiting, () -> find(concerned)))
        .compose(
            found ->
                found.isEmpty()
                    ? succeededFuture()
                    : failedFuture(
                        new CorralException(
                            ErrorCode.BAD_REQUEST,
                            "cache " + found.get() + " has eventBus: false; " + advice)));
  }

  private Future<Optional<String>> find(Predicate<String> concerned) {
    if (asked.isComplete() && loop.now() >= askAgainAt) {
      byNode.keySet().retainAll(roster.others());
      asked =
          Future.all(roster.others().stream().map(this::ask).toList())
              .andThen(all -> askAgainAt = loop.now() + REMEMBERED);
    }
    return asked.map(
        answered ->
            Stream.concat(among(caches).stream(), byNode.values().stream().flatMap(List::stream))
                .filter(concerned)
                .findFirst());
  }

  /** A silent node's last answer stands, since it must not hold up other caches' invalidations. */
  private Future<?> ask(long node) {
    // With a cache, or a node of an earlier version would fail on the question.
    return inquiries
        .ask(node, JsonObject.of("about", TOPIC, "cache", ""))
        .andThen(
            answer -> {
              if (answer.result().getValue(TOPIC) instanceof JsonArray names) {
                byNode.put(node, names.stream().map(String::valueOf).toList());
              }
            });
  }
}
