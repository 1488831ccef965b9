package io.corral.impl.read;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Incoming;
import io.corral.impl.memory.Intake;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * What a flight's value costs the memory budget, from before it comes until its readers have it. A
 * value that is larger than its room is dropped, and may be asked for once more. On the loop.
 */
final class FlightCharges {
  private final Reading reading;
  private final Intake fetches;
  private @Nullable Charge value;
  private @Nullable Charge parked;

  /** The size of a value that was dropped, or 0. */
  private long dropped;

  FlightCharges(Reading reading) {
    this.reading = reading;
    this.fetches = reading.tiers().fetches();
  }

  /** Waits for room for a value from Redis. */
  Future<Incoming> reserve() {
    return dropped == 0 ? fetches.reserve(1) : fetches.reserveForSure(1, dropped);
  }

  /** Pays for what has come, and returns it. Throws if it does not fit. */
  Found take(Found found, Incoming room) {
    room.settle(found instanceof Found.Fetched fetched ? fetched.copy().fullSize() : 0);
    value = room.charge();
    return found;
  }

  /** Pays for what another node has sent. Throws if it does not fit, and would not next time. */
  boolean tryTakeFromPeer(Found found) {
    Incoming room = fetches.unreserved();
    try {
      take(found, room);
      return true;
    } catch (CorralException noRoom) {
      if (onDropped(room, noRoom)) {
        return false;
      }
      throw noRoom;
    }
  }

  /** Gives up a room whose value did not fit. Returns whether to ask for the value again. */
  boolean onDropped(Incoming room, Throwable why) {
    room.charge().release();
    boolean first = dropped == 0;
    dropped = room.lacked();
    return first && why instanceof CorralException coded && coded.code() == ErrorCode.OVERLOADED;
  }

  /** Retains the charge of a value that this node has loaded. */
  void onLoaded(Charge charge) {
    value = charge.retain();
  }

  /** That of the value, once the flight has one. */
  @Nullable Charge ofValue() {
    return value;
  }

  /**
   * What pays for the result until the read's caller has it, if that is a value. A nested read's
   * answer may wait for its siblings, which need the room for values in flight, so it is paid for
   * elsewhere.
   */
  @Nullable Charge forAnswer(Read read, @Nullable Found found) {
    if (value == null || !read.query().isNested()) {
      return value;
    }
    if (parked == null) {
      Stored stored = Found.valueOf(found);
      parked = reading.idleValues().tryCharge(stored == null ? 0 : stored.size());
    }
    return parked != null ? parked : value;
  }

  void release() {
    if (value != null) {
      value.release();
    }
    if (parked != null) {
      parked.release();
    }
  }
}
