package io.corral.impl.report;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.vertx.core.json.JsonArray;
import java.util.Map;
import java.util.TreeMap;

/** Tells which of some running totals have risen of late, which one look at them cannot. */
public final class RecentEvents {
  private static final long RECENT = SECONDS.toNanos(10);

  private record Rise(long to, long at) {}

  private final Map<String, Rise> rises = new TreeMap<>();

  public void look(String name, long total, long now) {
    Rise last = rises.get(name);
    if (total > (last == null ? 0 : last.to())) {
      rises.put(name, new Rise(total, now));
    }
  }

  public JsonArray names(long now) {
    JsonArray names = new JsonArray();
    rises.forEach(
        (name, rise) -> {
          if (now - rise.at() < RECENT) {
            names.add(name);
          }
        });
    return names;
  }
}
