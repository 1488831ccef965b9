package io.corral.impl.cache;

import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Loop;
import io.corral.impl.flight.Cycles;
import io.corral.impl.flight.Election;
import java.util.concurrent.Executor;

/**
 * What the caches of one node share.
 *
 * @param housekeeping where Caffeine evicts
 */
public record Protocol(
    Loop loop,
    Coherence coherence,
    Election election,
    Cycles cycles,
    Modes modes,
    Ttls ttls,
    EntryStore store,
    PeerTier peers,
    Executor housekeeping) {

  /** All caches share the connections to Redis, and so the judgement of whether those are slow. */
  public Protocol {
    store = new TimelyStore(loop, store);
  }
}
