package io.corral.impl.redis;

import static java.util.Objects.requireNonNullElse;

import io.corral.impl.changes.Streams;
import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Settings;
import io.corral.impl.mode.Modes;
import io.corral.impl.purge.Cursors;
import io.corral.impl.tier.EntryStore;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's Redis: the log, the entries, the modes, the streams' reports, the queues, the edges'
 * cursors and the channels of its namespace. Make and use it on the loop.
 */
public final class RedisStore {
  private final Topology topology;
  private final Log log;
  private final RedisEntries entries;
  private final Modes.Store modes;
  private final Streams.ReportStore streams;
  private final Cursors cursors;
  private final PubSub channels;
  private final RedisCheck check;
  private final Function<String, WriteQueue> queues;

  /** With no {@code overlap}, the type of Redis decides it. */
  public RedisStore(
      Dialer dialer,
      String namespace,
      Settings settings,
      @Nullable Duration overlap,
      IntSupplier entriesAReply) {
    Overlap set = overlap == null ? null : Overlap.of(overlap.toNanos());
    this.topology =
        switch (dialer.config().getType()) {
          case STANDALONE ->
              new Standalone(
                  dialer,
                  dialer.endpoints().get(0),
                  requireNonNullElse(set, Overlap.OF_AN_ADDRESS));
          case SENTINEL -> new Sentinels(dialer, requireNonNullElse(set, Overlap.OF_SENTINELS));
          case CLUSTER -> new Shards(dialer, set);
        };
    this.entries = new RedisEntries(topology, dialer.loop(), namespace, entriesAReply);
    this.log = new RedisLog(topology, namespace, settings, entries::sendUnlinks);
    this.modes = new RedisModes(topology, namespace);
    this.streams = new RedisStreams(topology, namespace);
    this.cursors = new RedisCursors(topology, namespace);
    this.channels = new RedisPubSub(dialer, topology, namespace);
    this.check = new RedisCheck(dialer, topology, namespace);
    this.queues = cache -> new RedisQueue(topology, dialer.loop(), namespace, cache);
  }

  /** Fails if Redis lacks something that a node needs, and waiting cannot mend that. */
  public Future<Void> check() {
    return check.start();
  }

  /** The same cause, if Redis was down at first and has shown it since. Any thread may ask. */
  public @Nullable String refusal() {
    return check.refusal();
  }

  public Log log() {
    return log;
  }

  public EntryStore entries() {
    return entries;
  }

  public Modes.Store modes() {
    return modes;
  }

  public Streams.ReportStore streams() {
    return streams;
  }

  public Cursors cursors() {
    return cursors;
  }

  public PubSub channels() {
    return channels;
  }

  /** Any thread may call this one. */
  public WriteQueue queue(String cache) {
    return queues.apply(cache);
  }

  public void close() {
    check.stop();
    topology.close();
  }
}
