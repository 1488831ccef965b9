package io.corral.impl.outbox;

import io.corral.Invalidation;
import io.corral.impl.config.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Rows that share one invalidation: all soft or all hard, and within its limit of items. */
final class RowBatch {
  private final List<OutboxRow.Valid> rows = new ArrayList<>();
  private int items;

  private RowBatch() {}

  static List<RowBatch> of(List<OutboxRow.Valid> rows) {
    List<RowBatch> batches = new ArrayList<>();
    Map<Boolean, RowBatch> openBySoftness = new HashMap<>();
    for (OutboxRow.Valid row : rows) {
      int more = row.invalidation().size();
      RowBatch batch = openBySoftness.get(row.invalidation().isSoft());
      if (batch == null || batch.items + more > Limits.INVALIDATION_ITEMS) {
        batch = new RowBatch();
        batches.add(batch);
        openBySoftness.put(row.invalidation().isSoft(), batch);
      }
      batch.rows.add(row);
      batch.items += more;
    }
    return batches;
  }

  List<UUID> ids() {
    return rows.stream().map(OutboxRow.Valid::id).toList();
  }

  long bytes() {
    return rows.stream().mapToLong(OutboxRow.Valid::bytes).sum();
  }

  Invalidation invalidation() {
    Invalidation first = rows.get(0).invalidation();
    if (rows.size() == 1) {
      return first;
    }
    Invalidation all = first.isSoft() ? new Invalidation().soft() : new Invalidation();
    for (OutboxRow.Valid row : rows) {
      row.invalidation().getKeys().forEach(all::keys);
      row.invalidation().getTags().forEach(all::tag);
      row.invalidation().getCaches().forEach(all::cache);
    }
    return all;
  }
}
