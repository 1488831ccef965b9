package io.corral.changes;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a changed row of one table invalidates. With nothing added, that is the tags {@code
 * products} and {@code products:id=<its primary key>}, for a table named {@code products}.
 */
public final class TableMapping {
  private final Set<String> caches = new LinkedHashSet<>();
  private final Set<String> by = new LinkedHashSet<>();

  /** Only those two tags. */
  public TableMapping() {}

  /** A copy. */
  public TableMapping(TableMapping other) {
    caches.addAll(other.caches);
    by.addAll(other.by);
  }

  /** Reads the lists {@code caches} and {@code by}. An unknown name is refused. */
  public TableMapping(JsonObject json) {
    Fields.of(json)
        .strings("caches", names -> names.forEach(this::addCache))
        .strings("by", columns -> columns.forEach(this::addBy))
        .refuseOthers();
  }

  /** Also invalidates the key of this cache that is the row's primary key. */
  public TableMapping addCache(String cache) {
    caches.add(Limits.name("caches", cache));
    return this;
  }

  public List<String> getCaches() {
    return List.copyOf(caches);
  }

  /**
   * Also invalidates a tag such as {@code products:category_id=3}, for the column's old value and
   * for its new one. The table's replica identity must have the column.
   */
  public TableMapping addBy(String column) {
    Limits.refuseIf(
        !ChangeOptions.IDENTIFIER.matcher(column).matches(),
        "by has " + Text.quote(column) + "; a column must be 1 to 63 letters, digits, _, - or $");
    by.add(column);
    return this;
  }

  public List<String> getBy() {
    return List.copyOf(by);
  }

  /** The JSON that the constructor reads. */
  public JsonObject toJson() {
    return JsonObject.of("caches", getCaches(), "by", getBy());
  }
}
