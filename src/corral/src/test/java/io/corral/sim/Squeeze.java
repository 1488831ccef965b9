package io.corral.sim;

import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Other work on a node, which takes all of its room for work but a little. */
public final class Squeeze {
  private final List<Charge> taken = new ArrayList<>();

  /** Leaves about so many bytes, and as many of the reserve unless that is spared. */
  public Squeeze(Budget budget, long left, boolean sparesTheReserve) {
    take(() -> budget.account(Use.BODIES, null), left);
    if (!sparesTheReserve) {
      take(() -> budget.reserveAccount(Use.BODIES, null), left);
    }
  }

  private void take(Supplier<Account> accounts, long left) {
    Charge spared = accounts.get().open();
    spared.tryResize(left);
    for (long bytes = accounts.get().most(); bytes > 100; ) {
      Charge charge = accounts.get().tryCharge(bytes);
      if (charge == null) {
        bytes /= 2;
      } else {
        taken.add(charge);
      }
    }
    spared.release();
  }

  public void end() {
    taken.forEach(Charge::release);
  }
}
