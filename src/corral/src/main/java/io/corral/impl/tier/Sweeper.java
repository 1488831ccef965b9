package io.corral.impl.tier;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.time.Loop;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Weights;
import java.util.Iterator;
import java.util.function.BiPredicate;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * Walks a local tier, a slice at a time, and drops the copies that are expired or invalid. Checking
 * the rest raises their stamps, which keeps them ahead of the horizon. It also lets go of the
 * decoded objects of verticles that are gone, and of the bytes that decoded values can give again.
 *
 * <p>A sweep runs every 5 s.
 */
final class Sweeper {
  private static final long INTERVAL = SECONDS.toNanos(5);
  private static final long BETWEEN_SLICES = MILLISECONDS.toNanos(1);
  private static final int SLICE = 2000;

  /** Writing so many bytes of a value takes about as long as checking a copy. */
  private static final int BYTES_A_STEP = 128;

  private final Loop loop;
  private final Supplier<LocalTier> tier;
  private final Weights weights;
  private final BiPredicate<Copy, Long> wasOfUse;
  private final LongConsumer makeRoom;
  private Loop.Timer timer = Loop.Timer.NONE;
  private boolean sweeping;
  private boolean again;
  private boolean misjudged;

  Sweeper(
      Loop loop,
      Supplier<LocalTier> tier,
      Weights weights,
      BiPredicate<Copy, Long> wasOfUse,
      LongConsumer makeRoom) {
    this.makeRoom = makeRoom;
    this.wasOfUse = wasOfUse;
    this.loop = loop;
    this.tier = tier;
    this.weights = weights;
  }

  void start() {
    timer = loop.schedule(INTERVAL, this::sweep);
  }

  void stop() {
    timer.cancel();
    sweeping = true;
  }

  /** Sweeps now, or after the sweep under way. */
  void hurry() {
    again = true;
    if (!sweeping) {
      timer.cancel();
      sweep();
    }
  }

  /** The same, and gives each copy the weight that it would get now. */
  void weighAgain() {
    misjudged = true;
    hurry();
  }

  private void sweep() {
    sweeping = true;
    again = false;
    LocalTier swept = tier.get();
    boolean weigh = misjudged;
    misjudged = false;
    slice(swept, swept.iterator(), weigh);
  }

  /**
   * Leaves a copy in the forms that its readers need, and returns whether that took any writing.
   */
  private boolean reform(LocalTier swept, Copy copy) {
    if (copy.isOfRetiredType()) {
      makeRoom.accept(copy.size());
      swept.put(new Copy(copy));
    } else if (copy.missesBytes()) {
      makeRoom.accept(copy.size());
      copy.takeBytesBack();
      swept.weighAgain(copy);
    } else if (copy.mayDropBytes()) {
      copy.dropBytes();
      swept.weighAgain(copy);
    } else {
      return false;
    }
    return true;
  }

  private void slice(LocalTier swept, Iterator<Copy> rest, boolean weigh) {
    // An expired value is spared for one more sweep: its loader may be able to keep it.
    Long lastSweep = loop.now() - INTERVAL;
    for (int steps = 0; steps < SLICE && rest.hasNext(); steps++) {
      Copy copy = rest.next();
      if (!wasOfUse.test(copy, lastSweep)) {
        swept.remove(copy);
      } else if (copy.isHeld()) {
        try {
          steps += reform(swept, copy) ? copy.size() / BYTES_A_STEP : 0;
        } catch (RuntimeException cannotBeWritten) {
          swept.remove(copy);
        }
        if (weigh) {
          makeRoom.accept(weights.atMost(copy));
          swept.weighAgain(copy);
        }
      }
    }
    if (rest.hasNext()) {
      timer = loop.schedule(BETWEEN_SLICES, () -> slice(swept, rest, weigh));
    } else {
      sweeping = again;
      timer = loop.schedule(sweeping ? BETWEEN_SLICES : INTERVAL, this::sweep);
    }
  }
}
