package io.corral.impl.read;

import io.corral.impl.time.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gathers the keys of one {@code getAll} that this node must load, for one call of a batch loader.
 * The call waits for every flight that is still asking Redis or an arbiter, but for none that is
 * following: two nodes that each lead a key of the other's batch would wait for ever.
 */
final class Batch {
  private final Loop loop;
  private final Consumer<List<Order>> call;
  private List<Order> orders = new ArrayList<>();
  private int undecided;
  private boolean due;

  Batch(Loop loop, Consumer<List<Order>> call) {
    this.loop = loop;
    this.call = call;
  }

  /** A flight has started that may need a load. */
  void expect() {
    undecided++;
  }

  /** It has added its order, or will not do so soon. */
  void decided() {
    undecided--;
    callSoon();
  }

  void add(Order order) {
    orders.add(order);
    callSoon();
  }

  /** At the end of this turn of the loop, in which more flights may start. */
  private void callSoon() {
    if (!due && undecided == 0 && !orders.isEmpty()) {
      due = true;
      loop.execute(this::callIfDecided);
    }
  }

  private void callIfDecided() {
    due = false;
    if (undecided == 0) {
      List<Order> gathered = orders;
      orders = new ArrayList<>();
      call.accept(gathered);
    }
  }
}
