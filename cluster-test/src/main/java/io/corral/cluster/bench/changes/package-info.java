/** {@code scripts/bench changes}: what the change stream costs, beside the outbox. */
@NullMarked
package io.corral.cluster.bench.changes;

import org.jspecify.annotations.NullMarked;
