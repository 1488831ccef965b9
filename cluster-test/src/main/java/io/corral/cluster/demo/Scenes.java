package io.corral.cluster.demo;

import com.google.errorprone.annotations.FormatMethod;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.HttpOrigin;
import io.corral.cluster.http.Product;
import io.corral.testing.Wait;
import io.vertx.core.Context;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What the demo does and says. Every count is measured. */
final class Scenes {
  /** No key in a trace has a space. */
  private static final String KEY = "blue kettle";

  private static final int CROWD = 300;
  private static final int CALLERS = 48;
  private static final Duration SLOW = Duration.ofMillis(500);
  private static final Duration BRISK = Duration.ofMillis(10);

  private final Context context;
  private final Shop shop;
  private final HttpOrigin origin;
  private final CheckedReads reads;

  Scenes(Context context, Shop shop) {
    this.context = context;
    this.shop = shop;
    this.origin = shop.origin();
    this.reads = new CheckedReads(origin, shop.nodes());
  }

  void stampede() {
    say(
        "%n1. %d callers, spread over the nodes, ask at once for a key that no cache holds.",
        CROWD);
    say("   The origin takes %d ms to load it.", SLOW.toMillis());
    origin.setDelay(SLOW);
    int loadsBefore = origin.loads();
    Map<Tier, Integer> tiers =
        new Replay(context, reads, Collections.nCopies(CROWD, KEY)).run(CROWD, answered -> {});
    say("   Correct answers: %d. Loads: %d.", total(tiers), origin.loads() - loadsBefore);
  }

  void edit() {
    origin.setDelay(BRISK);
    int loadsBefore = origin.loads();
    say("%n2. Every node now holds revision %d of \"%s\".", origin.current(KEY).revision(), KEY);
    Product edited = origin.edit(KEY);
    say(
        "   We edit it to revision %d, invalidate it on node 1, and read at once.",
        edited.revision());
    Wait.result(shop.nodes().get(0).send(HttpMethod.DELETE, Shop.pathOf(KEY)));
    // Last to first, so that the first read goes to a node that had to be told.
    for (int node = shop.nodes().size(); node > 0; node--) {
      CheckedReads.Answer answer = Wait.result(reads.read(node - 1, KEY));
      say(
          "   Node %d answers revision %d, from %s.",
          node, answer.product().revision(), answer.tier().words());
    }
    say("   Loads: %d.", origin.loads() - loadsBefore);
  }

  void traffic(String name, List<String> keys, boolean terminal) {
    say("%n3. %s: %,d reads of %,d keys.", name, keys.size(), Set.copyOf(keys).size());
    say("   %d callers take the nodes in turn. A load takes %d ms.", CALLERS, BRISK.toMillis());
    origin.setDelay(BRISK);
    int loadsBefore = origin.loads();
    long began = System.nanoTime();
    Map<Tier, Integer> tiers =
        new Replay(context, reads, keys)
            .run(CALLERS, new ProgressLine(System.out, terminal, keys.size()));
    double seconds = (System.nanoTime() - began) / 1e9;

    say("%n   %-30s %10s %7s", "Answered from", "Reads", "Share");
    for (Tier tier : Tier.values()) {
      int count = tiers.getOrDefault(tier, 0);
      say("   %-30s %,10d %6.1f%%", tier.words(), count, 100.0 * count / keys.size());
    }
    say("   Reads that overlap share one load.");
    say(
        "%n   Correct answers: %,d, in %.1f s. Loads: %,d.",
        total(tiers), seconds, origin.loads() - loadsBefore);
  }

  void keepOpen() {
    List<Endpoint> nodes = shop.nodes();
    String entry = Shop.pathOf("teapot");
    Bustle.start(context, shop);
    say("%nIt is all still running, with reads, edits and queued writes. Once a minute a sale");
    say("brings more edits and a slow origin.");
    say("%n  Status page: %s", nodes.get(0).url("/"));
    for (int node = 1; node <= nodes.size(); node++) {
      say("  Node %d: %s", node, nodes.get(node - 1).url(""));
    }
    say("%n  # Read a key. Cache-Status tells where the answer came from.");
    nodes.forEach(node -> say("  curl -i %s", node.url(entry)));
    say("%n  # Edit it at the origin, invalidate it on one node, and read it from another.");
    say("  curl -X POST http://127.0.0.1:%d/teapot", origin.port());
    say("  curl -X DELETE %s", nodes.get(0).url(entry));
    say("  curl %s", nodes.get(1).url(entry));
    say("%n  # Look inside a node.");
    say("  curl %s", nodes.get(0).url("/v1/status"));
    say("  curl %s", nodes.get(0).url("/metrics"));
    say("%nCtrl-C stops everything.");
  }

  private static int total(Map<Tier, Integer> tiers) {
    return tiers.values().stream().reduce(0, Integer::sum);
  }

  @FormatMethod
  private static void say(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
