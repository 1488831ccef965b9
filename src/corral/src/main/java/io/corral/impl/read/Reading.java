package io.corral.impl.read;

import io.corral.CacheOptions;
import io.corral.impl.election.Cycles;
import io.corral.impl.election.Election;
import io.corral.impl.event.CacheListener;
import io.corral.impl.load.QueueLookup;
import io.corral.impl.memory.Account;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;

/**
 * What the parts of one cache's read path share.
 *
 * @param waiting pays for reads and their flights
 * @param idleValues pays for values that may have to wait: old ones to fall back on, and nested
 *     answers
 */
public record Reading(
    String cache,
    CacheOptions options,
    Loop loop,
    Tiers tiers,
    Election election,
    Cycles cycles,
    QueueLookup queue,
    Account waiting,
    Account idleValues,
    CacheListener listener) {}
