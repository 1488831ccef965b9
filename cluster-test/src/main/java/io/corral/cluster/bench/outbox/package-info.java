/** {@code scripts/bench outbox} and {@code writers}: what the outbox costs readers and writers. */
@NullMarked
package io.corral.cluster.bench.outbox;

import org.jspecify.annotations.NullMarked;
