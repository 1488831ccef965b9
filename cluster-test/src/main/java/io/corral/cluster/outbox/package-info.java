/** Nodes in front of a real PostgreSQL, whose trigger fills the outbox. */
@NullMarked
package io.corral.cluster.outbox;

import org.jspecify.annotations.NullMarked;
