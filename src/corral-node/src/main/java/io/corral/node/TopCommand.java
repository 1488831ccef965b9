package io.corral.node;

import static io.corral.impl.findings.Replies.objects;
import static java.util.stream.Collectors.joining;

import io.corral.impl.config.Limits;
import io.corral.impl.findings.ClusterStatus;
import io.corral.node.view.TopView;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code corral top [CACHE]}. */
@Command(
    name = "top",
    description = {
      "What is hitting the database? Show loads and hot keys.",
      "Without CACHE: each cache's loads a second, and the most loaded keys of all."
    })
final class TopCommand extends ClientCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "CACHE",
      description = "Show this one's keys by loads, misses, reads and size.")
  @Nullable String cache;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Keys in each list, up to 20. Default: ${DEFAULT-VALUE}")
  int limit = 10;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "How long to measure the rates. Default: ${DEFAULT-VALUE}")
  String interval = "1s";

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    Limits.between("--limit", limit, 1, 20);
    Duration pause = duration("--interval", interval);
    if (cache != null) {
      JsonObject top = keysOf(node, cache);
      warnOfSilent(top.getJsonArray("silentNodes").stream().toList());
      return report(top, TopView.ofCache(top));
    }
    // A first call loads classes after the node has counted, which would inflate the rates.
    var unused = node.status();
    ClusterStatus before = node.status();
    long start = System.nanoTime();
    Thread.sleep(pause.toMillis());
    ClusterStatus after = node.status();
    List<JsonObject> caches = TopView.rates(before, after, (System.nanoTime() - start) / 1e9);
    for (JsonObject rates : caches) {
      rates.mergeIn(keysOf(node, rates.getString("cache")));
    }
    warnOfSilent(after.silentNodes());
    return report(JsonObject.of("caches", caches), TopView.ofCluster(caches, limit));
  }

  private JsonObject keysOf(NodeClient node, String name) throws InterruptedException {
    JsonObject top = node.ask("GET", NodeClient.pathOf(name, "top"), "byMisses");
    for (String ranking : TopView.RANKINGS) {
      List<JsonObject> keys = top.containsKey(ranking) ? objects(top, ranking) : List.of();
      top.put(ranking, new JsonArray(keys.stream().limit(limit).toList()));
    }
    JsonArray uncounted = top.getJsonArray("nodesWithoutLoads", JsonArray.of("the one asked"));
    if (!uncounted.isEmpty()) {
      tell(
          "Warning: the loads of cache %s's keys leave out nodes of an earlier version: %s"
              .formatted(name, uncounted.stream().map(String::valueOf).collect(joining(", "))));
    }
    return top;
  }
}
