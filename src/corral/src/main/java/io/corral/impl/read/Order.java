package io.corral.impl.read;

import io.corral.impl.coherence.Stamp;
import io.corral.impl.memory.Charge;
import io.corral.impl.value.Copy;
import io.vertx.core.Promise;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A flight's wish for a load.
 *
 * @param known the latest value of the key that the flight has seen, valid or not
 * @param placed just before it looked in the queue of writes, or found no need to
 * @param holder retains the charge for its value
 */
record Order(
    Read read,
    @Nullable Copy known,
    Moment placed,
    Consumer<Charge> holder,
    Promise<Found> result) {
  /** When a load began to look at the truth, and how many reads had arrived by then. */
  record Moment(Stamp stamp, long arrivals) {}
}
