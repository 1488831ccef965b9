package io.corral.node.view;

import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Health;
import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;

/** What {@code corral status} prints: the verdict, the nodes, their memory and the caches. */
public final class StatusView {
  private StatusView() {}

  public static List<String> of(ClusterStatus status, Health health) {
    List<String> lines = new ArrayList<>();
    lines.add(
        health.isGood()
            ? "Healthy: " + Shown.count(status.nodes().size(), "node") + "."
            : "Unhealthy:");
    health.problems().forEach(problem -> lines.add("  " + problem));
    health.notes().forEach(note -> lines.add("Note: " + note));
    lines.add("");
    lines.addAll(nodes(status).lines());
    if (status.nodes().stream().anyMatch(node -> node.containsKey("memory"))) {
      lines.add("");
      lines.addAll(uses(status).lines());
    }
    if (!status.caches().isEmpty()) {
      lines.add("");
      lines.add("Over all nodes, each since its start:");
      lines.addAll(caches(status).lines());
    }
    lines.addAll(AuditView.of(status.audits()));
    return lines;
  }

  private static Table nodes(ClusterStatus status) {
    Table table = new Table("NODE", "ADDRESS", "PID", "LEASE", "PEERS", "LOG POSITION", "MEMORY");
    for (JsonObject node : status.nodes()) {
      JsonObject lease = node.getJsonObject("lease");
      table.row(
          node.getString("node"),
          node.getString("address"),
          node.getLong("pid").toString(),
          !lease.getBoolean("held") ? "none" : lease.getBoolean("riding") ? "riding" : "held",
          Shown.number(node.getJsonArray("peers").size()),
          Shown.number(node.getJsonObject("log").getLong("position")),
          memory(node));
    }
    status.silent().forEach(node -> addAbsent(table, node, "no answer"));
    status.missingNodes().forEach(node -> addAbsent(table, node, "missing"));
    return table;
  }

  /** A node of an earlier version has no budget. */
  private static String memory(JsonObject node) {
    JsonObject memory = node.getJsonObject("memory");
    return memory == null
        ? "-"
        : Shown.size(memory.getLong("used")) + " of " + Shown.size(memory.getLong("limit"));
  }

  private static void addAbsent(Table table, JsonObject node, String state) {
    table.row(
        node.getString("node"),
        Objects.toString(node.getString("address"), ""),
        Objects.toString(node.getLong("pid"), ""),
        state);
  }

  /** It leaves out the uses that hold nothing and have never been refused. */
  private static Table uses(ClusterStatus status) {
    Table table = new Table("MEMORY FOR", "ON THE FULLEST NODE", "REFUSED ON ALL");
    Map<String, Long> held = byUse(status, "byUse", Math::max);
    byUse(status, "refusals", Long::sum)
        .forEach(
            (use, refusals) -> {
              long bytes = held.getOrDefault(use, 0L);
              if (bytes > 0 || refusals > 0) {
                table.row(use, Shown.size(bytes), Shown.number(refusals));
              }
            });
    return table;
  }

  private static Map<String, Long> byUse(
      ClusterStatus status, String field, BinaryOperator<Long> merge) {
    Map<String, Long> merged = new LinkedHashMap<>();
    for (JsonObject node : status.nodes()) {
      if (node.containsKey("memory")) {
        JsonObject figures = node.getJsonObject("memory").getJsonObject(field);
        figures.fieldNames().forEach(use -> merged.merge(use, figures.getLong(use), merge));
      }
    }
    return merged;
  }

  private static Table caches(ClusterStatus status) {
    Table table =
        new Table(
            "CACHE",
            "MODE",
            "READS",
            "HITS",
            "FAILED",
            "KEYS LOADED",
            "MEAN LOAD",
            "LOCAL",
            "BACKLOG");
    for (String cache : status.caches()) {
      Traffic traffic = Traffic.of(status, cache);
      table.row(
          cache,
          String.join(", ", status.modesOf(cache)),
          Shown.number(traffic.reads()),
          Shown.percent(traffic.hitRatio()),
          Shown.number(traffic.failedReads()),
          Shown.number(traffic.loadedKeys()),
          traffic.meanLoadTime(),
          Shown.size(status.sumOf(cache, "localBytes")),
          status.backlogsOf(cache).isEmpty() ? "" : backlog(status, cache));
    }
    return table;
  }

  private static String backlog(ClusterStatus status, String cache) {
    long writes = status.backlogOf(cache, "writes");
    return Shown.number(writes)
        + (writes == 0 ? "" : ", oldest " + Shown.time(status.backlogOf(cache, "ageMs")));
  }
}
