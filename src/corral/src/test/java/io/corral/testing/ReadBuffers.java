package io.corral.testing;

import io.corral.impl.vertx.Internals;
import io.netty.buffer.PoolArenaMetric;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.vertx.core.http.HttpConnection;

/** Counts the buffers of direct memory that one connection has taken and not released. */
public final class ReadBuffers {
  private final PooledByteBufAllocator pool =
      new PooledByteBufAllocator(true, 0, 1, 8192, 6, 0, 0, false);
  private volatile Channel channel;

  public void watch(HttpConnection connection) {
    channel = Internals.channelOf(connection);
    channel.config().setAllocator(pool);
  }

  /** Vert.x stops reading once it has put some messages aside. */
  public void awaitBacklog() {
    Wait.until("it reads no more", () -> channel != null && !channel.config().isAutoRead());
  }

  public long unreleased() {
    return pool.metric().directArenas().stream()
        .mapToLong(PoolArenaMetric::numActiveAllocations)
        .sum();
  }
}
