package io.corral.impl.wiring;

import io.corral.impl.bus.AddressClaim;
import io.corral.impl.bus.BusService;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.Map;

/**
 * Where a node serves the event bus and runs declared loaders: a context of no verticle's, which
 * lasts with its clients until the node closes. Make and close it on the loop.
 */
final class Doors {
  private final Context context;
  private final String address;
  private final AddressClaim claim;

  Doors(Vertx vertx, Loop loop, String address, String namespace) {
    this.context = Internals.newContext(vertx, null);
    // A thread holds the classes of the code that starts it, which must not be a verticle's.
    context.runOnContext(started -> {});
    this.address = address;
    this.claim = new AddressClaim(vertx.eventBus(), loop, address, namespace);
  }

  Context context() {
    return context;
  }

  /** A service at the node's address with a suffix, not yet open. */
  BusService service(String suffix, Map<String, BusService.Action> actions) {
    return new BusService(context, address + suffix, claim, actions);
  }

  void close() {
    claim.close();
    Internals.lifetimeOf(context).close();
  }
}
