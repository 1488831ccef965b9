package io.corral.node;

import io.corral.Invalidation;
import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code corral invalidate CACHE KEY...}. */
@Command(
    name = "invalidate",
    description = "Invalidate keys, tags or a whole cache, on every node.")
final class InvalidateCommand extends ClientCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "CACHE",
      description = "The cache; none for tags alone.")
  @Nullable String cache;

  @Parameters(
      index = "1..*",
      paramLabel = "KEY",
      description = "Its keys; after --, if one starts with -.")
  List<String> keys = new ArrayList<>();

  @Option(names = "--all", description = "Every key of CACHE.")
  boolean all;

  @Option(
      names = "--tag",
      paramLabel = "TAG",
      description = "A tag, in all caches. May be repeated.")
  List<String> tags = new ArrayList<>();

  @Option(
      names = "--soft",
      description = "Expire the values, so that stale windows may still serve them.")
  boolean soft;

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    if (cache == null ? all || tags.isEmpty() : all == !keys.isEmpty()) {
      throw misuse("give CACHE with either KEY or --all, or give --tag without CACHE");
    }
    Invalidation invalidation = new Invalidation();
    List<String> named = new ArrayList<>();
    if (cache != null && all) {
      invalidation.cache(cache);
      named.add("all of cache " + cache);
    } else if (cache != null) {
      invalidation.keys(cache, keys);
      named.add(Shown.count(keys.stream().distinct().count(), "key") + " of cache " + cache);
    }
    if (!tags.isEmpty()) {
      tags.forEach(invalidation::tag);
      named.add(Shown.count(invalidation.getTags().size(), "tag"));
    }
    JsonObject body = (soft ? invalidation.soft() : invalidation).toJson();
    node.send("POST", "/v1/invalidations", body);
    if (cache != null) {
      warnIfUndeclared(node, cache);
    }
    String done = soft ? "Softly invalidated " : "Invalidated ";
    return report(body, done + String.join(" and ", named) + ", on every node.");
  }
}
