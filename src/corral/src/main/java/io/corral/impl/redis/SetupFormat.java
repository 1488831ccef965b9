package io.corral.impl.redis;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.coherence.Setup;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Setups as setups.lua keeps them, one after another: the id, the time, and the length of the body,
 * which is the lease, the ride, how many witnesses are needed, and their addresses. It is part of
 * the control hash, and has its version.
 */
final class SetupFormat {
  private static final int BEFORE_WITNESSES = 2 * Long.BYTES + Integer.BYTES;

  private SetupFormat() {}

  static byte[] write(List<Setup> setups) {
    Buffer out = Buffer.buffer();
    for (Setup setup : setups) {
      out.appendLong(setup.id())
          .appendLong(NANOSECONDS.toMicros(setup.until()))
          .appendInt(BEFORE_WITNESSES + setup.witnesses().size() * Long.BYTES)
          .appendLong(NANOSECONDS.toMicros(setup.lease()))
          .appendLong(NANOSECONDS.toMicros(setup.ride()))
          .appendInt(setup.needed());
      setup.witnesses().forEach(out::appendLong);
    }
    return out.getBytes();
  }

  static List<Setup> read(byte[] bytes) {
    List<Setup> setups = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
      long id = in.getLong();
      long until = MICROSECONDS.toNanos(in.getLong());
      int count = (in.getInt() - BEFORE_WITNESSES) / Long.BYTES;
      long lease = MICROSECONDS.toNanos(in.getLong());
      long ride = MICROSECONDS.toNanos(in.getLong());
      int needed = in.getInt();
      List<Long> witnesses = new ArrayList<>();
      while (witnesses.size() < count) {
        witnesses.add(in.getLong());
      }
      setups.add(new Setup(id, until, lease, ride, needed, witnesses));
    }
    return setups;
  }
}
