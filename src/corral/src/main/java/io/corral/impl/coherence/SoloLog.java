package io.corral.impl.coherence;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.config.Durations;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.LongPredicate;

/** The log of a node that runs without Redis. It is the only reader, so nothing need be kept. */
public final class SoloLog implements Log {
  /** There is nobody to be behind of, so no pause, not even a debugger's, ends the lease. */
  public static final long LEASE = Durations.CENTURY.toNanos();

  private static final long EPOCH = 1;

  private final Loop loop;
  private long head;

  public SoloLog(Loop loop) {
    this.loop = loop;
  }

  @Override
  public Future<Synced> sync(Asker caller, Sync sync) {
    Stamp end = new Stamp(EPOCH, head);
    boolean reset = !caller.position().equals(end);
    Records none = Records.at(loop.now(), end);
    return succeededFuture(
        new Synced(reset, none, head, List.of(), loop.now(), "self", 0, 0, 0, false, List.of(), 0));
  }

  @Override
  public Future<Appended> append(Asker caller, long[] scopes) {
    Stamp after = new Stamp(EPOCH, head);
    head += scopes.length;
    return succeededFuture(new Appended(after, List.of(), loop.now(), false));
  }

  @Override
  public Future<Void> leave(Asker caller, long node) {
    return succeededFuture();
  }

  @Override
  public Future<Archived> floors(long epoch, long[] scopes) {
    return succeededFuture(new Archived(0, new long[scopes.length]));
  }

  @Override
  public Future<Void> redial() {
    return succeededFuture();
  }

  @Override
  public void reconnect(LongPredicate isFollowed) {}
}
