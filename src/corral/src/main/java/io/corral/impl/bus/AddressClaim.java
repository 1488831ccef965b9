package io.corral.impl.bus;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.MessageConsumer;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/**
 * Notices when two namespaces in one cluster listen on the same public address. The bus would deal
 * each request to either, so an invalidation could succeed in the wrong one. Java calls are not
 * affected, so both nodes run, and refuse those requests. Make and close it on the loop.
 */
public final class AddressClaim {
  private static final Logger LOG = System.getLogger(AddressClaim.class.getName());
  private static final String FORMAT = "1 ";
  private static final long INTERVAL = SECONDS.toNanos(2);

  private final EventBus bus;
  private final Loop loop;
  private final String address;
  private final String claims;
  private final String claim;
  private final MessageConsumer<Object> consumer;
  private Loop.Timer timer = Loop.Timer.NONE;
  private volatile long contestedUntil;
  private volatile boolean closed;

  public AddressClaim(EventBus bus, Loop loop, String address, String namespace) {
    this.bus = bus;
    this.loop = loop;
    this.address = address;
    this.claims = "__corral-claims." + address;
    this.claim = FORMAT + namespace;
    this.consumer = bus.consumer(claims, this::onClaim);
    consumer.completion().onComplete(listening -> loop.execute(this::repeat));
  }

  /** Throws while another namespace claims the address. Any thread may call it. */
  void check() {
    if (isContested()) {
      throw new CorralException(ErrorCode.BAD_REQUEST, trouble());
    }
  }

  public void close() {
    closed = true;
    timer.cancel();
    consumer.unregister();
  }

  private void repeat() {
    if (!closed) {
      bus.publish(claims, claim);
      timer = loop.schedule(INTERVAL, this::repeat);
    }
  }

  private void onClaim(Message<Object> message) {
    if (message.body() instanceof String theirs
        && theirs.startsWith(FORMAT)
        && !theirs.equals(claim)) {
      if (!isContested()) {
        LOG.log(Level.WARNING, "Refusing requests on the event bus: " + trouble());
        bus.publish(claims, claim);
      }
      contestedUntil = loop.now() + 3 * INTERVAL;
    }
  }

  private boolean isContested() {
    return loop.now() < contestedUntil;
  }

  private String trouble() {
    return "two namespaces in this cluster listen on "
        + Text.quote(address)
        + "; give each its own address option";
  }
}
