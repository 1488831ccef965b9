package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.Invalidation;
import io.corral.impl.outbox.OutboxRow;
import io.corral.impl.outbox.OutboxTable;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** The outbox's table. Transactions commit in any order, and calls get lost. */
public final class SimOutbox {
  private static final class Kept {
    final OutboxRow row;
    final Runnable onDelete;
    long dueAt;
    boolean setAside;

    Kept(OutboxRow row, Runnable onDelete, long dueAt) {
      this.row = row;
      this.onDelete = onDelete;
      this.dueAt = dueAt;
    }
  }

  private final World world;
  private final Map<UUID, Kept> rows = new LinkedHashMap<>();
  private long inserted;

  public int rowsAClaim = 500;

  /** How many claims have reached the table. */
  public int claims;

  /** The odds that a call is lost, and again that its reply is. */
  public double trouble;

  /** Added to each way of a call. */
  public long slowness;

  public SimOutbox(World world) {
    this.world = world;
  }

  /**
   * Inserts a row in a transaction, and returns its commit. Without an invalidation the row is
   * malformed.
   */
  public Runnable insert(Invalidation invalidation, Runnable onDelete) {
    UUID id = new UUID(0, ++inserted);
    OutboxRow row =
        invalidation == null
            ? new OutboxRow.Malformed(id, "1", "it is malformed")
            : new OutboxRow.Valid(id, invalidation, invalidation.toJson().encode().length());
    Kept kept = new Kept(row, onDelete, world.now());
    return () -> rows.put(id, kept);
  }

  /** How many committed rows are neither deleted nor set aside. */
  public long backlog() {
    return rows.values().stream().filter(kept -> !kept.setAside).count();
  }

  public long setAside() {
    return rows.size() - backlog();
  }

  /** A relay's connection. */
  public OutboxTable connect(SimLoop loop) {
    return new Connection(loop);
  }

  private long latency() {
    return slowness + world.spread(millis(0.1), trouble > 0 ? millis(300) : millis(1));
  }

  private List<Kept> find(List<UUID> ids) {
    return ids.stream().filter(rows::containsKey).map(rows::get).toList();
  }

  private final class Connection implements OutboxTable {
    private final SimLoop loop;

    Connection(SimLoop loop) {
      this.loop = loop;
    }

    @Override
    public Future<ClaimedRows> claim() {
      return call(
          () -> {
            claims++;
            List<Kept> due =
                rows.values().stream()
                    .filter(kept -> !kept.setAside && kept.dueAt <= world.now())
                    .sorted(Comparator.comparingLong(kept -> kept.dueAt))
                    .limit(rowsAClaim)
                    .toList();
            due.forEach(kept -> kept.dueAt = world.now() + CLAIM.toNanos());
            return new ClaimedRows(
                due.stream().map(kept -> kept.row).toList(), due.size() == rowsAClaim);
          });
    }

    @Override
    public Future<Integer> delete(List<UUID> ids) {
      return call(
          () -> {
            List<Kept> found = find(ids);
            ids.forEach(rows::remove);
            found.forEach(kept -> kept.onDelete.run());
            return found.size();
          });
    }

    @Override
    public Future<Void> release(List<UUID> ids) {
      return call(
          () -> {
            find(ids).forEach(kept -> kept.dueAt = world.now());
            return null;
          });
    }

    @Override
    public Future<List<OutboxRow.Malformed>> setAside(List<OutboxRow.Malformed> malformed) {
      return call(
          () -> {
            find(malformed.stream().map(OutboxRow::id).toList())
                .forEach(kept -> kept.setAside = true);
            return malformed;
          });
    }

    private <T> Future<T> call(Supplier<T> statement) {
      Promise<T> reply = Promise.promise();
      world.after(
          latency(),
          () -> {
            Future<T> ran =
                world.chance(trouble)
                    ? failedFuture("the call was lost")
                    : succeededFuture(statement.get());
            Future<T> heard = world.chance(trouble) ? failedFuture("the reply was lost") : ran;
            world.after(latency(), () -> loop.deliver(() -> reply.handle(heard)));
          });
      return reply.future();
    }
  }
}
