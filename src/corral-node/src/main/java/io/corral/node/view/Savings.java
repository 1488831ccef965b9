package io.corral.node.view;

import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What the caches save in a month: cost × share − Redis. There must be reads. */
public record Savings(Map<String, Traffic> byCache, BigDecimal originCost, BigDecimal redisCost) {

  public JsonObject toJson() {
    JsonObject caches = new JsonObject();
    byCache.forEach((cache, traffic) -> caches.put(cache, measured(traffic)));
    return measured(total())
        .put("originCost", originCost.doubleValue())
        .put("redisCost", redisCost.doubleValue())
        .put("saving", saving().doubleValue())
        .put("caches", caches);
  }

  public List<String> lines() {
    Table table = new Table("CACHE", "READS", "KEYS LOADED", "AVOIDED");
    byCache.forEach((cache, traffic) -> addRow(table, cache, traffic));
    if (byCache.size() > 1) {
      addRow(table, "(all)", total());
    }
    List<String> lines = new ArrayList<>(table.lines());
    lines.add("");
    lines.add(
        String.format(
            Locale.ROOT,
            "Saving: %,.2f x %.2f%% - %,.2f = %,.2f a month",
            originCost,
            100 * shareOf(total()),
            redisCost,
            saving()));
    return lines;
  }

  private BigDecimal saving() {
    Traffic total = total();
    return originCost
        .multiply(BigDecimal.valueOf(total.reads() - total.loadedKeys()))
        .divide(BigDecimal.valueOf(total.reads()), 2, RoundingMode.HALF_EVEN)
        .subtract(redisCost);
  }

  private Traffic total() {
    return byCache.values().stream().reduce(Traffic.NONE, Traffic::plus);
  }

  /** Below zero if refreshes and warming have loaded more keys than were read. */
  private static double shareOf(Traffic traffic) {
    return (double) (traffic.reads() - traffic.loadedKeys()) / traffic.reads();
  }

  private static JsonObject measured(Traffic traffic) {
    return new JsonObject()
        .put("reads", traffic.reads())
        .put("loadedKeys", traffic.loadedKeys())
        .put("share", traffic.reads() == 0 ? null : shareOf(traffic));
  }

  private static void addRow(Table table, String name, Traffic traffic) {
    table.row(
        name,
        Shown.number(traffic.reads()),
        Shown.number(traffic.loadedKeys()),
        Shown.percent(shareOf(traffic)));
  }
}
