package io.corral.impl.read;

import io.corral.impl.memory.Charge;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Weights;
import io.vertx.core.Promise;

/**
 * A read that the budget has room for.
 *
 * @param charge is released by whoever takes the answer
 */
record Admitted(Promise<Answer> answer, Charge charge) {
  /** A waiting read, with its caller's futures. */
  private static final int READ_BYTES = 700;

  /** A flight, with its election, its order for a load and their timers. */
  static final int FLIGHT_BYTES = 2000;

  /** What a read holds that starts a flight. One that joins a flight gives that part back. */
  static long costOf(String key) {
    return READ_BYTES + FLIGHT_BYTES + Weights.ofText(key);
  }

  /** A read of the node's own, which holds its charge until it has ended. */
  static Admitted inBackground(Charge charge) {
    Promise<Answer> answer = Promise.promise();
    answer.future().onComplete(ended -> charge.release());
    return new Admitted(answer, charge);
  }
}
