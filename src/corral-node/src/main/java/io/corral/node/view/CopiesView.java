package io.corral.node.view;

import static io.corral.impl.findings.Replies.ageOf;
import static io.corral.impl.findings.Replies.objects;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.corral.impl.config.Text;
import io.corral.impl.findings.Replies;
import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code corral inspect} prints: why a read gets what it gets, then every copy. */
public final class CopiesView {
  /** Nodes answer up to 750 ms apart, so each gives one invalidation a slightly different age. */
  private static final long SKEW_MILLIS = 1000;

  private static final JsonObject UNSAID =
      JsonObject.of("words", "cannot be foretold, since the node runs an earlier version");

  private final JsonObject report;
  private final List<JsonObject> nodes;
  private final List<JsonObject> copies;
  private final @Nullable JsonObject last;

  public CopiesView(JsonObject report) {
    this.report = report;
    this.nodes = objects(report, "nodes");
    this.copies =
        Stream.concat(nodes.stream(), objects(report, "redis").stream())
            .map(holder -> holder.getJsonObject("copy"))
            .filter(Objects::nonNull)
            .toList();
    this.last = report.getJsonObject("lastInvalidation");
  }

  public List<String> lines() {
    List<String> lines = new ArrayList<>(verdict());
    lines.add("");
    lines.addAll(table().lines());
    lines.add("");
    lines.add("Last invalidation: " + (last == null ? "none on record" : invalidation(last)));
    String tags =
        copies.stream()
            .flatMap(copy -> copy.getJsonArray("tags").stream())
            .distinct()
            .map(tag -> Shown.name(tag.toString()))
            .collect(joining(" "));
    lines.add("Tags: " + (tags.isEmpty() ? "none known" : tags));
    return lines;
  }

  private List<String> verdict() {
    Optional<JsonObject> fresh = oldest("fresh");
    List<String> lines = new ArrayList<>(reads(fresh));
    oldest("stale")
        .ifPresent(
            copy ->
                lines.add(
                    "The stale copy is from " + ago(copy) + ": " + copy.getString("why") + "."));
    String unsure = namesOf(CopiesView::mayHaveMissed);
    String behind = namesOf(this::isBehind);
    if (report.getBoolean("queued")) {
      lines.add("A queued write or a dead letter of this key hides the origin's value.");
    } else if (!behind.isEmpty()) {
      lines.add("The last invalidation has not reached " + behind + ".");
    } else if (!unsure.isEmpty()) {
      lines.add(
          "An invalidation may be missing from the record: "
              + unsure
              + " did not answer, or cannot reach Redis.");
    } else if (fresh.isPresent()) {
      lines.addAll(ifItIsOld());
    }
    return lines;
  }

  private String namesOf(Predicate<JsonObject> test) {
    return nodes.stream().filter(test).map(node -> node.getString("node")).collect(joining(", "));
  }

  /** What a read would do, on each node if they differ. */
  private List<String> reads(Optional<JsonObject> fresh) {
    Map<String, List<String>> byWords = new TreeMap<>();
    boolean allFresh = fresh.isPresent();
    for (JsonObject node : nodes) {
      if (node.containsKey("copy")) {
        JsonObject read = node.getJsonObject("read", UNSAID);
        JsonObject copy = node.getJsonObject("copy");
        allFresh &=
            node.containsKey("read")
                ? read.getString("outcome").equals("fresh")
                : copy == null || !copy.getString("state").equals("stale");
        byWords
            .computeIfAbsent(read.getString("words"), words -> new ArrayList<>())
            .add(node.getString("node"));
      }
    }
    if (allFresh) {
      return List.of("Reads get a fresh copy, from " + ago(fresh.orElseThrow()) + ".");
    }
    if (nodes.stream().filter(node -> node.containsKey("copy")).allMatch(CopiesView::loads)) {
      return List.of("No copy that was found would be served: the next read loads.");
    }
    return byWords.entrySet().stream()
        .map(
            read ->
                (byWords.size() == 1 ? "A" : "On " + String.join(", ", read.getValue()) + ", a")
                    + " read "
                    + read.getKey()
                    + ".")
        .toList();
  }

  private static boolean loads(JsonObject node) {
    return "load".equals(node.getJsonObject("read", UNSAID).getString("outcome"));
  }

  private static boolean mayHaveMissed(JsonObject node) {
    return !node.getBoolean("leased", false) || node.getInteger("unlogged") > 0;
  }

  private List<String> ifItIsOld() {
    String suspects = "look for a missing tag, or a backlog in the outbox.";
    return last == null
        ? List.of("If the origin has changed since, nobody invalidated it: " + suspects)
        : List.of(
            "If the edit came after the last invalidation, nobody invalidated it: " + suspects,
            "If it came before, the loader read an old row, as from a replica or before the commit.");
  }

  private boolean isBehind(JsonObject node) {
    JsonObject copy = node.getJsonObject("copy");
    JsonObject heard = node.getJsonObject("lastInvalidation");
    return last != null
        && copy != null
        && copy.getString("state").equals("fresh")
        && ageOf(copy) > ageOf(last)
        && (heard == null || ageOf(heard) > ageOf(last) + SKEW_MILLIS);
  }

  private Optional<JsonObject> oldest(String state) {
    return copies.stream()
        .filter(copy -> copy.getString("state").equals(state))
        .max(Comparator.comparingLong(Replies::ageOf));
  }

  private Table table() {
    Table table =
        new Table("WHERE", "VERSION", "STATE", "AGE", "TTL LEFT", "SIZE", "LOAD", "WHY", "VALUE");
    for (JsonObject node : nodes) {
      String address = node.getString("address");
      addRow(table, node.getString("node") + (address == null ? "" : " " + address), node);
    }
    objects(report, "redis").forEach(entry -> addRow(table, "Redis", entry));
    return table;
  }

  private static void addRow(Table table, String where, JsonObject holder) {
    String version = Objects.toString(holder.getInteger("version"), "");
    JsonObject copy = holder.getJsonObject("copy");
    String load = load(holder.getJsonObject("load"));
    if (copy == null) {
      String error = holder.getString("error", "");
      String state =
          !error.isEmpty()
              ? "unknown"
              : holder.getBoolean("declared", true) ? "no copy" : "undeclared";
      table.row(where, version, state, "", "", "", load, error);
      return;
    }
    long left = copy.getLong("remainingMs");
    table.row(
        where,
        version,
        copy.getString("state"),
        Shown.time(ageOf(copy)),
        left > 0 ? Shown.time(left) : "none",
        Shown.size(copy.getLong("size")),
        load,
        requireNonNullElse(copy.getString("why"), ""),
        copy.getBoolean("absent") ? "(absent)" : Text.escape(copy.getString("preview")));
  }

  private static String load(@Nullable JsonObject load) {
    if (load == null) {
      return "";
    }
    String leader = load.getString("leader");
    String state = load.getString("state") + (leader == null ? "" : " " + leader);
    String reads = Shown.count(load.getLong("reads"), "read");
    return state + " for " + Shown.time(ageOf(load)) + ", " + reads;
  }

  private static String invalidation(JsonObject last) {
    String soft = last.getBoolean("soft") ? ", soft" : "";
    return "of " + last.getString("of") + ", " + ago(last) + soft;
  }

  private static String ago(JsonObject aged) {
    return Shown.time(ageOf(aged)) + " ago";
  }
}
