package io.corral.sim;

import static io.corral.sim.World.millis;

import io.corral.impl.read.Callers;
import io.vertx.core.Future;
import io.vertx.core.Promise;

/**
 * The way between the callers and the loop, in one direction. Its tasks keep their order, but wait
 * until the other thread is woken for their batch.
 */
final class SimCrossing implements Callers {
  private final World world;
  private final SimLoop loop;
  private long wokenAt;

  SimCrossing(World world, SimLoop loop) {
    this.world = world;
    this.loop = loop;
  }

  void carry(Runnable task) {
    if (wokenAt <= world.now()) {
      wokenAt = world.now() + world.spread(millis(0.01), millis(world.chance(0.05) ? 30 : 1));
    }
    world.after(wokenAt - world.now(), () -> loop.deliver(task));
  }

  @Override
  public <T> Promise<T> promise() {
    Promise<T> delivered = Promise.promise();
    return new Promise<>() {
      @Override
      public boolean tryComplete(T result) {
        carry(() -> delivered.tryComplete(result));
        return true;
      }

      @Override
      public boolean tryFail(Throwable cause) {
        carry(() -> delivered.tryFail(cause));
        return true;
      }

      @Override
      public Future<T> future() {
        return delivered.future();
      }
    };
  }

  @Override
  public <T> Future<T> bind(Future<T> result) {
    return result;
  }
}
