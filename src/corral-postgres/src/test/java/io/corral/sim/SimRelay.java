package io.corral.sim;

import io.corral.Invalidation;
import io.corral.impl.outbox.OutboxRow;
import io.corral.impl.outbox.Relaying;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Function;

/** The real rules of a relay, on a simulated table, and on a loop that can freeze by itself. */
public final class SimRelay implements Relaying.Observer {
  private final World world;
  private final String name;
  private final SimLoop loop;
  private final Relaying relaying;

  public SimRelay(
      World world,
      String name,
      SimOutbox outbox,
      long pollInterval,
      Function<Invalidation, Future<Void>> invalidate) {
    this.world = world;
    this.name = name;
    this.loop = new SimLoop(world, 1);
    this.relaying =
        new Relaying(
            loop,
            outbox.connect(loop),
            invalidation -> onLoop(invalidate.apply(invalidation)),
            pollInterval,
            this);
    relaying.start();
  }

  public SimLoop loop() {
    return loop;
  }

  public Future<Void> stop() {
    return relaying.stop();
  }

  @Override
  public void claimed() {}

  @Override
  public void relayed(int rows) {
    world.note("%s has relayed %d rows", name, rows);
  }

  @Override
  public void setAside(OutboxRow.Malformed row) {
    world.note("%s sets a row aside", name);
  }

  @Override
  public void tableFailed(Throwable cause) {
    world.note("%s finds that %s", name, cause.getMessage());
  }

  @Override
  public void unconfirmed(Throwable cause) {
    world.note("%s leaves a batch unconfirmed", name);
  }

  @Override
  public String toString() {
    return name;
  }

  private Future<Void> onLoop(Future<Void> confirmed) {
    Promise<Void> heard = Promise.promise();
    confirmed.onComplete(outcome -> loop.execute(() -> heard.handle(outcome)));
    return heard.future();
  }
}
