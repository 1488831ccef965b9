package io.corral.impl.coherence;

/**
 * A record that a node still knows.
 *
 * @param scope the one that it invalidates, softly or not
 * @param pos in the terms of the node's view
 * @param time by the node's clock
 */
public record Invalidated(long scope, boolean soft, long pos, long time) {}
