package io.corral.impl.core;

import io.corral.CacheOptions;
import io.corral.impl.changes.Barriers;
import io.corral.impl.changes.StreamState;
import io.corral.impl.changes.Streams;
import io.corral.impl.coherence.Ask;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Notice;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Vouch;
import io.corral.impl.coherence.Witnesses;
import io.corral.impl.config.Use;
import io.corral.impl.election.Ballot;
import io.corral.impl.election.Cycles;
import io.corral.impl.election.Election;
import io.corral.impl.election.Probe;
import io.corral.impl.election.Verdict;
import io.corral.impl.event.CacheListener;
import io.corral.impl.memory.Budget;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.mode.Modes;
import io.corral.impl.read.Callers;
import io.corral.impl.read.Reader;
import io.corral.impl.read.Reading;
import io.corral.impl.tier.CompressionAllowance;
import io.corral.impl.tier.EntryStore;
import io.corral.impl.tier.NodeTiers;
import io.corral.impl.tier.PeerTier;
import io.corral.impl.tier.TierShares;
import io.corral.impl.tier.Tiers;
import io.corral.impl.tier.TimelyStore;
import io.corral.impl.tier.Ttls;
import io.corral.impl.time.Loop;
import io.corral.impl.write.Sink;
import io.corral.impl.write.WritePath;
import io.corral.impl.write.WriteQueue;
import io.corral.impl.write.Writing;
import io.vertx.core.Future;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The protocol of one node. Make and use it on the loop, unless a method says otherwise. */
public final class NodeCore {
  /**
   * All that it needs from outside.
   *
   * @param housekeeping where Caffeine evicts
   */
  public record Outside(
      Loop loop,
      Log log,
      EntryStore entries,
      Modes.Store modes,
      Streams.ReportStore streams,
      Network network,
      Supplier<Witnesses> witnesses,
      Executor housekeeping) {}

  private final Loop loop;
  private final long lease;
  private final Coherence coherence;
  private final Election election;
  private final Cycles cycles;
  private final Modes modes;
  private final Streams streams;
  private final Barriers barriers;
  private final NodeTiers shared;
  private final Invalidator invalidator;

  public NodeCore(
      long self, Settings settings, long confirmTimeout, Budget budget, Outside outside) {
    Network network = outside.network;
    this.loop = outside.loop;
    this.lease = settings.lease();
    this.coherence =
        new Coherence(
            self,
            settings,
            outside.witnesses,
            confirmTimeout,
            budget.urgentAccount(Use.INVALIDATIONS, null).open()::tryResize,
            loop,
            outside.log,
            network.peers(Void.class),
            network.peers(Vouch.class));
    this.election = new Election(loop, coherence.roster(), network.peers(Verdict.class), budget);
    this.cycles = new Cycles(loop, election, network.peers(Void.class));
    this.modes =
        new Modes(loop, coherence, outside.modes, network.peers(ModeTable.class), confirmTimeout);
    this.streams = new Streams(loop, coherence, outside.streams, network.peers(Void.class));
    this.barriers = new Barriers(loop, self, streams, network.peers(Boolean.class), confirmTimeout);
    PeerTier peers = new PeerTier(loop, coherence, network.peers(PeerTier.Offer.class));
    this.shared =
        new NodeTiers(
            loop,
            coherence,
            modes,
            new TimelyStore(loop, outside.entries),
            new CompressionAllowance(loop, outside.entries),
            peers,
            new Ttls(),
            budget,
            new TierShares(loop, budget),
            outside.housekeeping);
    this.invalidator = new Invalidator(loop, coherence, shared.store(), budget);
    network.route(Notice.class, coherence);
    network.route(Ask.class, coherence.voucher());
    network.route(Ballot.class, election);
    network.route(Probe.class, cycles);
    network.route(ModeTable.class, modes);
    network.route(PeerTier.Wanted.class, peers);
    network.route(StreamState.class, streams);
    network.route(Barriers.Passage.class, barriers);
  }

  /** Joins the roster, has Redis checked, and learns of the modes and the change streams. */
  public Future<Void> start(Supplier<Future<Void>> checkRedis) {
    Future<Void> joined = coherence.start();
    return joined
        // After a refusal too, since the check names the missing command and the log does not.
        .transform(ended -> checkRedis.get())
        .compose(fit -> joined)
        .compose(fit -> Future.all(modes.start(), streams.start()).mapEmpty());
  }

  /** Makes a cache, on any thread. The loop starts it, ahead of any read that follows. */
  public CacheCore open(
      String name,
      CacheOptions options,
      WriteQueue queue,
      Sink writer,
      CacheListener listener,
      Callers callers) {
    Tiers tiers = new Tiers(name, options, shared, listener);
    Reader reader =
        new Reader(
            new Reading(
                name,
                options,
                loop,
                tiers,
                election,
                cycles,
                queue,
                budget().readsAccount(name),
                budget().account(Use.VALUES, name),
                listener),
            callers);
    loop.execute(tiers::start);
    WritePath writes =
        new WritePath(
            new Writing(name, options, loop, coherence, queue, writer, lease, budget(), listener),
            tiers);
    return new CacheCore(tiers, reader, writes);
  }

  /** Hands over its flights and leaves the roster. Reads go on, straight to the origin. */
  public Future<Void> leave() {
    election.resign();
    return coherence.leave();
  }

  /** Leaves, and fails the invalidations under way. */
  public Future<Void> stop() {
    modes.stop();
    streams.stop();
    barriers.stop();
    election.resign();
    return coherence.stop();
  }

  public Loop loop() {
    return loop;
  }

  private Budget budget() {
    return shared.budget();
  }

  /** Any thread may call this one. */
  public Invalidator invalidator() {
    return invalidator;
  }

  public long lease() {
    return lease;
  }

  public Coherence coherence() {
    return coherence;
  }

  public Election election() {
    return election;
  }

  public Cycles cycles() {
    return cycles;
  }

  public Streams streams() {
    return streams;
  }

  public Barriers barriers() {
    return barriers;
  }

  public Modes modes() {
    return modes;
  }
}
