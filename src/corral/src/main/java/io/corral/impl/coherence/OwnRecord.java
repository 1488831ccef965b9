package io.corral.impl.coherence;

import io.vertx.core.Future;
import java.util.function.Function;

/**
 * A write's record, which is never merged with another: its position says which invalidations the
 * written value may claim to reflect (rule 18).
 *
 * @param onApplied takes that position, if the record is logged and this node has applied it. Peers
 *     are told when its future has ended, so that they find the value instead of loading it.
 */
public record OwnRecord(long scope, Function<Stamp, Future<Void>> onApplied) {}
