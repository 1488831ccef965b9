package io.corral.sim;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.changes.StreamState;
import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.mode.Modes;
import io.corral.impl.purge.Cursors;
import io.corral.impl.tier.EntryStore;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One node's connections to Redis: lanes, each in order, that can be cut. */
public final class SimLink implements Log, EntryStore, Modes.Store {
  /** How the network treats the node's commands. */
  public enum State {
    UP,
    /** Some commands and replies take seconds. */
    SLOW,
    /** Commands fail at once. */
    REFUSED,
    /** Commands time out, and never arrive. */
    SILENT,
    /** Commands arrive, and their replies do not. */
    DEAF
  }

  private static final long PATIENCE = World.seconds(1);

  private record Write(Consumer<SimRedis> command, Promise<Void> done) {}

  /** One connection, which stays with the server that it was made to. */
  private static final class Lane {
    SimRedis server;
    long lastArrival;
    long lastReply;
    long requestLag;
    long replyLag;
    long sent;
  }

  private final SimCluster cluster;
  private final World world;
  private final SimLoop loop;
  private final List<Write> unwritten = new ArrayList<>();
  private final SimSetup setup;
  private final Lane syncs = new Lane();
  private final Lane appends = new Lane();
  private final Lane entries = new Lane();
  private final Lane looks = new Lane();
  private final Lane writes = new Lane();
  private final Lane messages = new Lane();
  private State state = State.UP;
  private int gets;
  private LongPredicate isFollowed = epoch -> true;
  private boolean dialsFail;
  private int dialling;
  private SimRedis formerAddress;
  private long misdirectedUntil;
  private double misdirectionOdds;
  private long knowsOthersSince = Long.MAX_VALUE;

  SimLink(SimCluster cluster, SimLoop loop, SimSetup setup) {
    this.cluster = cluster;
    this.world = cluster.world();
    this.loop = loop;
    this.setup = setup;
    Stream.of(syncs, appends, entries).forEach(lane -> lane.server = lookUp());
  }

  public void set(State state) {
    this.state = state;
  }

  /** Whether new connections fail, while the old ones work. */
  public void failDials(boolean fail) {
    dialsFail = fail;
  }

  /** For a while, new connections go to a server that the address has left, as with old DNS. */
  public void misdirect(SimRedis former, long duration, double odds) {
    formerAddress = former;
    misdirectedUntil = world.now() + duration;
    misdirectionOdds = odds;
  }

  public void dropConnections() {
    Stream.of(syncs, appends, entries, writes, messages).forEach(lane -> lane.server = null);
  }

  public void lagSyncs(long requests, long replies) {
    syncs.requestLag = requests;
    syncs.replyLag = replies;
  }

  public int gets() {
    return gets;
  }

  /** Holds up the replies about entries, as large values ahead of them would. */
  public void lagEntries(long replies) {
    entries.replyLag = replies;
  }

  void lagAppends(long requests) {
    appends.requestLag = requests;
  }

  long syncsSent() {
    return syncs.sent;
  }

  boolean isDialling() {
    return dialling > 0;
  }

  boolean hasKnownOtherSetupsFor(long duration) {
    return knowsOthersSince <= world.now() - duration;
  }

  @Override
  public Future<Synced> sync(Asker caller, Sync sync) {
    boolean knowsOthers =
        sync.wish().remembered().stream().filter(known -> known.lease() > 0).count() > 1;
    knowsOthersSince = knowsOthers ? Math.min(knowsOthersSince, world.now()) : Long.MAX_VALUE;
    return send(syncs, redis -> redis.scripts(setup, caller).sync(sync))
        .onFailure(
            failure -> {
              if (failure instanceof Refusal) {
                world.fail(new AssertionError("Up: a node of the first release was refused"));
              }
            });
  }

  @Override
  public Future<Appended> append(Asker caller, long[] scopes) {
    return send(appends, redis -> redis.scripts(setup, caller).append(scopes));
  }

  @Override
  public Future<Void> leave(Asker caller, long node) {
    return run(syncs, redis -> redis.scripts(setup, caller).leave(node));
  }

  @Override
  public Future<Archived> floors(long epoch, long[] scopes) {
    return send(entries, redis -> redis.floors(epoch, scopes));
  }

  @Override
  public Future<Void> redial() {
    if (!setup.redials()) {
      return succeededFuture();
    }
    Lane fresh = new Lane();
    dialling++;
    return run(fresh, redis -> {})
        .onComplete(ended -> dialling--)
        .onSuccess(connected -> syncs.server = fresh.server);
  }

  @Override
  public void reconnect(LongPredicate followed) {
    if (!setup.released()) {
      isFollowed = followed;
      Stream.of(appends, entries, writes, messages).forEach(lane -> lane.server = null);
    }
  }

  private SimRedis lookUp() {
    return world.now() < misdirectedUntil && world.chance(misdirectionOdds)
        ? formerAddress
        : cluster.redis();
  }

  @Override
  public Future<ByteBuffer> get(CacheKey key) {
    gets++;
    sendWrites();
    return send(entries, redis -> redis.entries().get(key))
        .map(entry -> entry == null ? null : ByteBuffer.wrap(entry));
  }

  @Override
  public Future<Void> set(CacheKey key, byte[] entry, long lifetime) {
    Consumer<SimRedis> command = redis -> redis.entries().put(key, entry);
    if (!cluster.batches) {
      return run(entries, command);
    }
    Write write = new Write(command, Promise.promise());
    unwritten.add(write);
    loop.execute(this::sendWrites);
    return write.done.future();
  }

  /**
   * Redis may refuse one write of a batch. Then each is sent again alone, behind any that are
   * newer.
   */
  private void sendWrites() {
    if (unwritten.isEmpty()) {
      return;
    }
    List<Write> batch = List.copyOf(unwritten);
    unwritten.clear();
    Write refused = world.chance(0.2) ? world.pick(batch) : null;
    List<Write> taken = batch.stream().filter(write -> !write.equals(refused)).toList();
    run(entries, redis -> taken.forEach(write -> write.command.accept(redis)))
        .onComplete(
            sent -> {
              for (Write write : batch) {
                boolean written = sent.succeeded() && refused == null;
                (written ? Future.<Void>succeededFuture() : run(entries, write.command))
                    .onComplete(write.done);
              }
            });
  }

  @Override
  public Future<Void> unlink(List<CacheKey> keys) {
    return run(appends, redis -> keys.forEach(redis.entries()::remove));
  }

  @Override
  public Future<ModeTable> merge(ModeTable table) {
    return send(appends, redis -> redis.merge(table));
  }

  Future<List<StreamState>> report(List<StreamState> reports) {
    return send(appends, redis -> redis.report(reports));
  }

  Future<Cursors.Claimed> claim(long node, long lease, Stamp done) {
    return send(appends, redis -> redis.claim(node, lease, done));
  }

  /** Runs a command whose future is complete at once. */
  <T> Future<T> read(Supplier<Future<T>> command) {
    return send(looks, redis -> command.get().result());
  }

  <T> Future<T> write(Supplier<Future<T>> command) {
    return send(writes, redis -> command.get().result());
  }

  <T> Future<T> publish(Function<SimRedis, T> command) {
    return send(messages, command);
  }

  Future<Void> onNewConnection(Consumer<SimRedis> command) {
    return run(new Lane(), command);
  }

  boolean hears() {
    return state == State.UP || state == State.SLOW;
  }

  private Future<Void> run(Lane lane, Consumer<SimRedis> command) {
    return send(
        lane,
        redis -> {
          command.accept(redis);
          return null;
        });
  }

  private <T> Future<T> send(Lane lane, Function<SimRedis, T> command) {
    if (lane.server == null || !lane.server.isUp()) {
      SimRedis found = lookUp();
      boolean checked = lane == entries || lane == writes || lane == messages;
      lane.server = dialsFail || (checked && !isFollowed.test(found.epoch())) ? null : found;
    }
    if (state == State.REFUSED || lane.server == null || !lane.server.isUp()) {
      return failedFuture("connection refused");
    }
    Promise<T> reply = Promise.promise();
    Loop.Timer timeout = world.after(PATIENCE, () -> timeOut(reply));
    if (state == State.SILENT) {
      return reply.future();
    }
    SimRedis target = lane.server;
    lane.sent++;
    lane.lastArrival = Math.max(lane.lastArrival, world.now() + latency() + lane.requestLag);
    world.after(
        lane.lastArrival - world.now(),
        () -> {
          if (!target.isUp()) {
            return;
          }
          AsyncResult<T> result = succeededFuture(target).map(command);
          if (state != State.DEAF && state != State.SILENT) {
            lane.lastReply = Math.max(lane.lastReply, world.now() + latency() + lane.replyLag);
            world.after(
                lane.lastReply - world.now(),
                () -> {
                  timeout.cancel();
                  loop.deliver(() -> complete(reply, result));
                });
          }
        });
    return reply.future();
  }

  /** A real link counts in ticks, so after a pause it first reads what has arrived. */
  private void timeOut(Promise<?> reply) {
    if (loop.isRunning()) {
      reply.tryFail("timed out");
    } else {
      loop.deliver(() -> world.after(World.millis(100), () -> timeOut(reply)));
    }
  }

  private static <T> void complete(Promise<T> reply, AsyncResult<T> result) {
    if (!reply.future().isComplete()) {
      reply.handle(result);
    }
  }

  long latency() {
    return state == State.SLOW && world.chance(0.3)
        ? world.spread(World.millis(20), World.seconds(1.5))
        : world.spread(World.millis(0.05), World.millis(2));
  }
}
