package io.corral.impl.tier;

import io.corral.impl.coherence.Coherence;
import io.corral.impl.memory.Budget;
import io.corral.impl.mode.Modes;
import io.corral.impl.time.Loop;
import java.util.concurrent.Executor;

/**
 * What the tiers of one node's caches share.
 *
 * @param housekeeping where Caffeine evicts
 */
public record NodeTiers(
    Loop loop,
    Coherence coherence,
    Modes modes,
    TimelyStore store,
    CompressionAllowance compression,
    PeerTier peers,
    Ttls ttls,
    Budget budget,
    TierShares shares,
    Executor housekeeping) {}
