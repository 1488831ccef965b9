package io.corral.impl.election;

/**
 * The node that an arbiter names. If it is the asker, it must first wait for {@code cooldown}.
 *
 * @param vacantFor how long the key has had no leader at least, if the asker is to be one now
 */
public record Leader(long node, long ticket, long cooldown, long vacantFor) {}
