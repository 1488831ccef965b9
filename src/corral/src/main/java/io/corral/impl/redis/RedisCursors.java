package io.corral.impl.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.coherence.Stamp;
import io.corral.impl.purge.Cursors;
import io.vertx.core.Future;
import java.util.HexFormat;
import java.util.List;

/** The purgers' leases and cursors, in a hash that no new epoch clears. */
final class RedisCursors implements Cursors {
  private static final Script CLAIM = Script.load("edges.lua");

  private final Topology redis;
  private final List<String> key;

  RedisCursors(Topology redis, String namespace) {
    this.redis = redis;
    this.key = List.of("corral:" + namespace + ":edges");
  }

  @Override
  public Future<Claimed> claim(String edge, long node, long lease, Stamp done) {
    HexFormat hex = HexFormat.of();
    String cursor =
        done.equals(Stamp.NONE) ? "" : hex.toHexDigits(done.epoch()) + hex.toHexDigits(done.seq());
    return CLAIM
        .run(
            redis,
            Lane.APPEND,
            key,
            call ->
                call.arg(edge)
                    .arg(hex.toHexDigits(node))
                    .arg(NANOSECONDS.toMillis(lease))
                    .arg(cursor))
        .map(reply -> new Claimed(reply.get(0).toInteger() == 1, stampOf(reply.get(1).toString())));
  }

  private static Stamp stampOf(String cursor) {
    return cursor.isEmpty()
        ? Stamp.NONE
        : new Stamp(
            HexFormat.fromHexDigitsToLong(cursor, 0, 16),
            HexFormat.fromHexDigitsToLong(cursor, 16, 32));
  }
}
