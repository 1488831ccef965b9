package io.corral.impl.wiring;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Witnesses;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.spi.cluster.ClusterManager;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a node's witnesses up to date with the names in its cluster's options. On the loop. */
final class WitnessLookup implements Supplier<Witnesses> {
  private static final long INTERVAL = SECONDS.toNanos(1);
  private static final String HAZELCAST = "io.vertx.spi.cluster.hazelcast.";

  private final Vertx vertx;
  private final Loop loop;
  private final @Nullable MemberList members;
  private Witnesses latest;
  private Loop.Timer timer = Loop.Timer.NONE;
  private boolean stopped;

  WitnessLookup(Vertx vertx, Loop loop) {
    this.vertx = vertx;
    this.loop = loop;
    ClusterManager manager = Internals.clusterManagerOf(vertx);
    // By name, since an application with another cluster manager may have excluded Hazelcast.
    this.members =
        manager != null && manager.getClass().getName().startsWith(HAZELCAST)
            ? MemberList.of(manager)
            : null;
    this.latest = members == null ? Witnesses.NONE : members.unresolved();
  }

  boolean hasList() {
    return members != null;
  }

  @Override
  public Witnesses get() {
    return latest;
  }

  /** Ends with the first look. */
  Future<?> start() {
    if (members == null || stopped) {
      return succeededFuture();
    }
    return Internals.executeBlocking(vertx, members::resolve)
        .onSuccess(found -> latest = found)
        .onComplete(ended -> timer = loop.schedule(INTERVAL, this::start));
  }

  void stop() {
    stopped = true;
    timer.cancel();
  }
}
