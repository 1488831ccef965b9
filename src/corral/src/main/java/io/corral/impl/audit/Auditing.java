package io.corral.impl.audit;

import io.corral.impl.event.CacheListener;
import io.corral.impl.load.Origin;
import io.corral.impl.read.Reloader;
import io.corral.impl.tier.Tiers;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * What the parts of one cache's audit share.
 *
 * @param grace how many nanoseconds an invalidation may take to follow its commit
 * @param origin the cache's declared loaders
 * @param invalidate invalidates a key on all nodes
 */
public record Auditing(
    String cache,
    double perSecond,
    LongSupplier grace,
    Tiers tiers,
    Reloader reloader,
    Origin origin,
    CacheListener listener,
    Consumer<String> invalidate) {}
