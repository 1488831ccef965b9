package io.corral.changes;

import static io.corral.impl.config.Limits.refuseIf;

import io.corral.impl.config.Durations;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Text;
import io.corral.postgres.PostgresOptions;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The database of a {@link ChangeStream}, and the tables that it follows. */
public final class ChangeOptions extends PostgresOptions<ChangeOptions> {
  /** Such a name cannot be mistaken for another part of a tag. */
  static final Pattern IDENTIFIER = Pattern.compile("[\\p{L}\\p{N}_$-]{1,63}");

  private static final Pattern TABLE = Pattern.compile("(" + IDENTIFIER + "\\.)?" + IDENTIFIER);
  private static final Pattern SLOT = Pattern.compile("[a-z_][a-z0-9_]{0,62}");
  private static final int MOST_TABLES = 1000;

  private final Map<String, TableMapping> tables = new LinkedHashMap<>();
  private Duration maxLag = Duration.ofSeconds(5);
  private @Nullable String slot;

  /** The defaults, and no URL or table yet. */
  public ChangeOptions() {}

  /** A copy. */
  public ChangeOptions(ChangeOptions other) {
    super(other);
    other.tables.forEach(this::addTable);
    maxLag = other.maxLag;
    slot = other.slot;
  }

  /** Reads options by their setters' names, and {@code tables}. An unknown name is refused. */
  public ChangeOptions(JsonObject json) {
    read(json, "tables", "maxLag", "slot");
    Fields.of(json)
        .object("tables", this::addTables)
        .duration("maxLag", this::setMaxLag)
        .string("slot", this::setSlot);
  }

  private void addTables(JsonObject byName) {
    for (String name : byName.fieldNames()) {
      // In YAML, a table that needs nothing more may be left empty.
      addTable(name, new TableMapping());
      Fields.of(byName).object(name, json -> addTable(name, new TableMapping(json)));
    }
  }

  @Override
  public ChangeOptions check() {
    super.check();
    refuseIf(tables.isEmpty(), "tables is missing; name at least one");
    return this;
  }

  /**
   * Follows a table, with its partitions.
   *
   * @param name such as {@code products} or {@code shop.products}, in its exact letter case and
   *     without quotes. Its tags begin with this very text.
   */
  public ChangeOptions addTable(String name, TableMapping mapping) {
    refuseIf(
        !TABLE.matcher(name).matches(),
        Text.quote(name) + " is not a table's name; write one such as products or shop.products");
    refuseIf(
        tables.size() == MOST_TABLES && !tables.containsKey(name),
        name + " is one table more than the limit of " + MOST_TABLES);
    tables.put(name, new TableMapping(mapping));
    return this;
  }

  /** A copy of each table's mapping, by its name. */
  public Map<String, TableMapping> getTables() {
    Map<String, TableMapping> copy = new LinkedHashMap<>();
    tables.forEach((name, mapping) -> copy.put(name, new TableMapping(mapping)));
    return copy;
  }

  /**
   * While the stream is further behind than this, or nobody reads it, the values that depend on it
   * expire after this time, on every node. The default is 5s, and the least is 1s.
   */
  public ChangeOptions setMaxLag(Duration maxLag) {
    this.maxLag = Durations.atLeast("maxLag", maxLag, Duration.ofSeconds(1));
    return this;
  }

  public Duration getMaxLag() {
    return maxLag;
  }

  /**
   * The name of the replication slot, and of the publication. The default is {@code corral_} and
   * the namespace. A namespace that follows two databases needs a name for each.
   */
  public ChangeOptions setSlot(String slot) {
    refuseIf(
        !SLOT.matcher(slot).matches(),
        "slot is "
            + Text.quote(slot)
            + "; it must be 1 to 63 small letters, digits or _, and not begin with a digit");
    this.slot = slot;
    return this;
  }

  /** Null for the default. */
  public @Nullable String getSlot() {
    return slot;
  }

  /** The name that the slot has in a namespace. */
  public String slotIn(String namespace) {
    String plain = "corral_" + namespace;
    if (slot != null || SLOT.matcher(plain).matches()) {
      return slot != null ? slot : plain;
    }
    // The hash keeps my-shop and my.shop apart.
    String near = plain.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return "%.54s_%08x".formatted(near, namespace.hashCode());
  }

  @Override
  public JsonObject toJson() {
    JsonObject byName = new JsonObject();
    tables.forEach((name, mapping) -> byName.put(name, mapping.toJson()));
    JsonObject json = super.toJson().put("tables", byName).put("maxLag", Durations.format(maxLag));
    return slot == null ? json : json.put("slot", slot);
  }
}
