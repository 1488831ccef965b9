package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.corral.CorralException;
import io.corral.CorralOptions;
import io.corral.ErrorCode;
import io.corral.impl.bus.Inquiries;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.config.Credentials;
import io.corral.impl.config.Text;
import io.corral.impl.event.CallWatch;
import io.corral.impl.report.Attendance;
import io.corral.impl.report.AuditReport;
import io.corral.impl.report.CallsReport;
import io.corral.impl.report.CopiesReport;
import io.corral.impl.report.Differences;
import io.corral.impl.report.TopReport;
import io.corral.impl.request.Requests;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.corral.impl.vertx.SharedCall;
import io.netty.util.NetUtil;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.spi.cluster.NodeInfo;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Answers an operator's questions about the cluster, and other nodes' about this one. On the loop.
 */
final class Reports {
  private static final Pattern NODE = Pattern.compile("[0-9a-f]{6,16}");

  private final CorralOptions options;
  private final Engine engine;
  private final Edges edges;
  private final Map<String, NodeCache> caches;
  private final String address;
  private final Inquiries inquiries;
  private final Lookout lookout;
  private final CallWatch invalidations;
  private final Map<String, Supplier<@Nullable JsonObject>> modules = new ConcurrentSkipListMap<>();
  private final Map<Audience, SharedCall<JsonObject>> statuses = new EnumMap<>(Audience.class);

  Reports(
      Vertx vertx,
      CorralOptions options,
      Engine engine,
      Edges edges,
      Map<String, NodeCache> caches) {
    this.options = options;
    this.engine = engine;
    this.edges = edges;
    this.caches = caches;
    this.address =
        vertx.isClustered()
            ? addressOf(requireNonNull(Internals.clusterManagerOf(vertx)).getNodeInfo())
            : requireNonNullElse(System.getenv("HOSTNAME"), "local");
    this.inquiries = engine.inquiries(this::answer);
    this.lookout = new Lookout(engine, inquiries, caches);
    this.invalidations = new CallWatch(engine.core().loop());
  }

  /**
   * This node's status, and in {@code nodes} every node's. With many caches that takes megabytes,
   * so callers share the result, and must not change it.
   */
  Future<JsonObject> status(Audience audience) {
    return statuses
        .computeIfAbsent(audience, same -> new SharedCall<>(() -> askForStatus(same)))
        .get();
  }

  /** It goes behind the callers in line, so that they share even where no peer is waited for. */
  private Future<JsonObject> askForStatus(Audience audience) {
    Loop loop = engine.core().loop();
    return Future.<Void>future(turn -> loop.submit(loop, turn::complete))
        .compose(turn -> askAll(audience.asking(JsonObject.of("about", "status"))))
        .map(
            nodes ->
                nodes
                    .get(0)
                    .copy()
                    .put("nodes", new JsonArray(nodes))
                    .put("audits", AuditReport.merge(nodes))
                    .put("missing", Attendance.missing(nodes))
                    .put("differences", Differences.of(nodes)));
  }

  /** Has every node stop naming a missing one, given its id or the start of that. */
  Future<Void> dismiss(String node) {
    if (!NODE.matcher(node).matches()) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST,
          "the node is " + Text.quote(node) + "; give its id, or at least its first 6 digits");
    }
    // With a cache, or a node of an earlier version would fail on the question.
    return askAll(JsonObject.of("about", "dismissal", "node", node, "cache", ""))
        .compose(
            nodes ->
                nodes.stream().anyMatch(answer -> answer.getBoolean("dismissed", false))
                    ? succeededFuture()
                    : failedFuture(
                        new CorralException(ErrorCode.ABSENT, "node " + node + " is not missing")));
  }

  /** Any thread may call it. */
  void show(String module, Supplier<@Nullable JsonObject> state) {
    modules.put(module, state);
  }

  void onInvalidated(AsyncResult<?> ended) {
    invalidations.onEnded(ended.cause());
  }

  /** The check on changes that come from the event bus. */
  OffBusCaches offBus(NodeLoop loop) {
    return new OffBusCaches(loop, engine, inquiries, caches);
  }

  void close() {
    lookout.stop();
  }

  Future<JsonObject> top(String cache) {
    return top(cache, Audience.OPERATOR);
  }

  Future<JsonObject> top(String cache, Audience audience) {
    return askAbout(cache, audience, JsonObject.of("about", "top"))
        .map(nodes -> TopReport.merge(cache, nodes));
  }

  Future<JsonObject> inspect(String cache, String key) {
    return inspect(cache, key, Audience.OPERATOR);
  }

  Future<JsonObject> inspect(String cache, String key, Audience audience) {
    return askAbout(cache, audience, JsonObject.of("about", "copies", "key", Requests.key(key)))
        .map(nodes -> CopiesReport.merge(cache, key, nodes));
  }

  private Future<List<JsonObject>> askAbout(String cache, Audience audience, JsonObject question) {
    String where = audience == Audience.BUS ? " for the event bus" : "";
    return askAll(audience.asking(question).put("cache", Requests.cacheName(cache)))
        .compose(
            nodes ->
                nodes.stream().anyMatch(node -> node.getBoolean("declared", true))
                    ? succeededFuture(nodes)
                    : failedFuture(
                        new CorralException(
                            ErrorCode.UNKNOWN_CACHE,
                            "no node declares cache " + Text.quote(cache) + where)));
  }

  private Future<List<JsonObject>> askAll(JsonObject question) {
    return inquiries
        .askAll(question)
        .map(
            nodes -> {
              Attendance attendance = lookout.attendance();
              for (JsonObject node : nodes) {
                if (node.containsKey("error")) {
                  attendance.identify(node);
                } else {
                  attendance.onAnswer(node, now());
                }
                Credentials.maskErrors(node);
              }
              return nodes;
            });
  }

  private long now() {
    return engine.core().loop().now();
  }

  private Future<JsonObject> answer(JsonObject question) {
    JsonObject self = JsonObject.of("address", address, "pid", ProcessHandle.current().pid());
    String about = question.getString("about");
    Audience audience = Audience.of(question);
    if (about.equals("status")) {
      self.mergeIn(statusFor(audience))
          .put("invalidations", CallsReport.of(invalidations, options.getConfirmTimeout(), now()))
          .put("edges", edges.status())
          .mergeIn(ofModules());
      lookout.addTo(self);
      // Here too, since a node of an earlier version shows it as it comes.
      return succeededFuture(Credentials.maskErrors(self));
    }
    if (about.equals("node")) {
      return succeededFuture(self.mergeIn(Attendance.introduction()));
    }
    if (about.equals("dismissal")) {
      return succeededFuture(
          self.put("dismissed", lookout.attendance().dismiss(question.getString("node"))));
    }
    if (about.equals(OffBusCaches.TOPIC)) {
      return succeededFuture(self.put(about, new JsonArray(OffBusCaches.among(caches))));
    }
    NodeCache declared = caches.get(question.getString("cache"));
    NodeCache cache = declared != null && audience.sees(declared) ? declared : null;
    Coherence coherence = engine.core().coherence();
    self.put("declared", cache != null)
        .put("leased", coherence.view().isLeased(now()))
        .put("unlogged", coherence.unlogged());
    if (cache == null) {
      return succeededFuture(self);
    }
    return switch (about) {
      case "top" -> succeededFuture(self.mergeIn(TopReport.of(cache.metrics().reads().hotKeys())));
      case "copies" ->
          cache
              .reader()
              .inspect(question.getString("key"))
              .map(
                  seen ->
                      self.mergeIn(
                          CopiesReport.of(seen, cache.options(), cache.loaders().isAvailable())));
      default -> failedFuture("this node does not know the question " + Text.quote(about));
    };
  }

  /** A cache's status names keys, in its errors and its overdue calls. */
  private JsonObject statusFor(Audience audience) {
    Map<String, NodeCache> seen = new TreeMap<>(caches);
    seen.values().removeIf(cache -> !audience.sees(cache));
    JsonObject status = StatusReport.of(options, engine, seen);
    if (audience == Audience.BUS) {
      // It is true for all of these, and a node of an earlier release would call it a difference.
      JsonObject byName = status.getJsonObject("caches");
      seen.keySet()
          .forEach(name -> byName.getJsonObject(name).getJsonObject("options").remove("eventBus"));
    }
    return status;
  }

  private JsonObject ofModules() {
    JsonObject states = new JsonObject();
    modules.forEach(
        (name, state) -> {
          try {
            JsonObject shown = state.get();
            if (shown != null) {
              states.put(name, shown.copy());
            }
          } catch (RuntimeException e) { // Or this node would seem not to answer.
            states.put(name, JsonObject.of("error", Text.reason(e)));
          }
        });
    // Every node's status has this field, with or without an outbox.
    JsonObject fields = new JsonObject().put("outbox", states.remove("outbox"));
    return states.isEmpty() ? fields : fields.put("modules", states);
  }

  private static String addressOf(NodeInfo node) {
    return NetUtil.toSocketAddressString(node.host(), node.port());
  }
}
