package io.corral.impl.memory;

import static io.vertx.core.Future.succeededFuture;

import io.corral.CorralException;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** The room for the values of one load, or of one look at Redis. Any thread may call it. */
public final class Incoming {
  private final Intake intake;
  private final Charge charge;
  private final int values;
  private long expected;
  private long arrived;
  private boolean begun;
  private boolean unreserved;
  private long lacked;
  private boolean surprised;
  private volatile Runnable onPause = () -> {};
  private @Nullable CorralException refusal;

  Incoming(Intake intake, int values) {
    this.intake = intake;
    this.charge = intake.account().open();
    this.values = values;
    this.expected = intake.sizes().expected();
  }

  /** It has got its reservation, after a wait in which the expected size may have changed. */
  synchronized Incoming onReserved() {
    expected = intake.sizes().expected();
    return this;
  }

  int values() {
    return values;
  }

  /** Whoever asked for the room releases this. */
  public Charge charge() {
    return charge;
  }

  /** Runs a task on the loop whenever a value begins or ceases to wait for room. */
  public void onPause(Runnable task) {
    onPause = task;
  }

  /** The size of the largest value that there can be room for. */
  public long largest() {
    return intake.largest();
  }

  /** One more value is here, and is about to be handed on. Throws if there is no room for it. */
  public synchronized void add(long size) {
    intake.sizes().note(Math.min(size, largest()));
    arrived += size;
    cover(arrived, size);
  }

  /** The one value is going to have this size. Succeeds, on any thread, once it may come. */
  public synchronized Future<Void> expect(long size) {
    if (tryCover(size)) {
      return succeededFuture();
    }
    intake.sizes().note(size);
    charge.tryResize(0);
    return await(size, size);
  }

  /**
   * The one value has reached this size, and more may follow. Succeeds, on any thread, once it may
   * go on. Many that grew side by side could fill the room with parts, so one that outgrows what
   * was expected waits until there is room for the largest.
   */
  public synchronized Future<Void> grow(long size) {
    begun = true;
    long largest = intake.sizes().largestStored();
    boolean modest =
        intake.costOf(size) <= charge.bytes() || size <= 2 * expected || intake.isQuiet();
    if (modest && tryCover(size)) {
      return succeededFuture();
    }
    if (size >= largest) {
      intake.sizes().note(size);
      return succeededFuture().map(now -> cover(size, size));
    }
    charge.tryResize(Math.min(charge.bytes(), size));
    return await(largest, size);
  }

  /** These are all its values. Gives back what they do not need, or throws if there is no room. */
  public synchronized void settle(long... sizes) {
    long total = 0;
    long greatest = 0;
    for (long size : sizes) {
      if (arrived == 0) {
        intake.sizes().note(Math.min(size, largest()));
      }
      total += size;
      greatest = Math.max(greatest, size);
    }
    cover(total, greatest);
    charge.tryResize(intake.costOf(total));
  }

  /** Gives its reservation back, while the loader waits for other values. */
  public synchronized void suspend() {
    unreserved = true;
    charge.tryResize(Math.min(charge.bytes(), intake.costOf(arrived)));
  }

  /** Waits for a reservation again. On the loop. */
  public Future<?> resume() {
    return charge.isReleased() ? succeededFuture() : intake.reserveFor(this);
  }

  /** Gives it back too, unless a value has begun to arrive. */
  synchronized void lapse() {
    if (!begun) {
      suspend();
    }
  }

  /** Why a value was turned away, or null. */
  public synchronized @Nullable CorralException refusal() {
    return refusal;
  }

  /** The bytes that came, if they were more than was reserved for but might fit later; or 0. */
  public synchronized long surprise() {
    return surprised ? lacked : 0;
  }

  /** The bytes that came and were turned away, or 0. */
  public synchronized long lacked() {
    return lacked;
  }

  private Future<Void> await(long wanted, long needed) {
    return intake
        .awaitRoom(charge, wanted, onPause)
        .onFailure(this::onWaitedOut)
        .map(turn -> cover(needed, needed));
  }

  private synchronized void onWaitedOut(Throwable failure) {
    refusal = (CorralException) failure;
  }

  private boolean tryCover(long size) {
    begun = true;
    return intake.costOf(size) <= charge.bytes() || charge.tryResize(intake.costOf(size));
  }

  /** A load that has timed out holds nothing, and its values are about to be dropped. */
  private synchronized @Nullable Void cover(long total, long one) {
    if (!tryCover(total) && !charge.isReleased()) {
      lacked = total;
      surprised = (unreserved || total > values * expected) && one <= largest();
      refusal =
          surprised ? intake.account().refusalOf(0) : intake.account().refuse(intake.costOf(one));
      throw refusal;
    }
    return null;
  }
}
