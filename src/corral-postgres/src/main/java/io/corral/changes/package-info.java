/**
 * Invalidations from PostgreSQL's own log of changes. It reaches the node through {@code
 * io.corral.spi}.
 *
 * <p>A {@code SlotCandidate} waits for the slot to be free, and then begins a {@code ReadingTurn}.
 * In that, one thread decodes the slot's messages into {@code Commits}, a second waits until they
 * are visible and invalidates them, and the candidate's own sets markers and watches the catalog.
 */
@NullMarked
package io.corral.changes;

import org.jspecify.annotations.NullMarked;
