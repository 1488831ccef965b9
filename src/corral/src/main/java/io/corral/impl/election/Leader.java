package io.corral.impl.election;

/**
 * The node that an arbiter names. It may be the asker, who must first wait for {@code cooldown}.
 */
public record Leader(long node, long ticket, long cooldown) {}
