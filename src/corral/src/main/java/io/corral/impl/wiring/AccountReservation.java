package io.corral.impl.wiring;

import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import io.corral.spi.Reservation;

/** A charge as other modules see it. */
final class AccountReservation implements Reservation {
  private final Account account;
  private final Charge charge;

  AccountReservation(Account account) {
    this.account = account;
    this.charge = account.open();
  }

  @Override
  public long limit() {
    return account.most();
  }

  @Override
  public void resize(long bytes) {
    charge.resize(bytes);
  }

  @Override
  public synchronized void close() {
    if (!charge.isReleased()) {
      charge.release();
    }
  }
}
