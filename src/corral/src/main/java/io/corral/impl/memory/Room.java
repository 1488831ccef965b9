package io.corral.impl.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Room that accounts share. An account may hold three times what it leaves free. So one alone gets
 * three quarters, many that are flooded get equal shares, and a newcomer always finds some room.
 */
final class Room {
  private static final int HELD_OVER_FREE = 3;

  private final long size;
  private final @Nullable Room outer;
  private final AtomicLong free;

  /** With {@code outer} as the room that it is a part of, if any. */
  Room(long size, @Nullable Room outer) {
    this.outer = outer;
    this.size = size;
    this.free = new AtomicLong(size);
  }

  long size() {
    return size;
  }

  /** The most that an account can hold. */
  long most() {
    return size * HELD_OVER_FREE / (HELD_OVER_FREE + 1);
  }

  /** Takes bytes for an account that holds some already. */
  boolean tryTake(long held, long bytes) {
    if (!tryTakeHere(held, bytes)) {
      return false;
    }
    if (outer == null || outer.tryTake(held, bytes)) {
      return true;
    }
    free.addAndGet(bytes);
    return false;
  }

  private boolean tryTakeHere(long held, long bytes) {
    while (true) {
      long before = free.get();
      if (held + bytes > HELD_OVER_FREE * (before - bytes)) {
        return false;
      }
      if (free.compareAndSet(before, before - bytes)) {
        return true;
      }
    }
  }

  void giveBack(long bytes) {
    free.addAndGet(bytes);
    if (outer != null) {
      outer.giveBack(bytes);
    }
  }
}
