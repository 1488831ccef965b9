package io.corral.impl.coherence;

import java.util.List;

/**
 * The reply to an {@link Ask}. It promises that, for one lease, the sender confirms no invalidation
 * past {@code position} without the asker's ack.
 *
 * @param missing the records between the asker's position and the sender's
 * @param members the sender's roster
 * @param version of that roster
 */
public record Vouch(Stamp position, Records missing, List<Long> members, long version) {}
