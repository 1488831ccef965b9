package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.CorralVerticle;
import io.corral.ManualClock;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Closeable;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.shareddata.Shareable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the one node of a Vert.x instance running for as long as any {@link CorralVerticle} is
 * deployed there. Any thread may call it.
 */
final class NodeHost implements Shareable {
  private static final long OTHERS_STOP_TIMEOUT = SECONDS.toNanos(30);
  private static final long STOP_POLL = MILLISECONDS.toNanos(10);

  private final Vertx vertx;
  private final NodeLoop loop;

  /** Verticles that {@link #open} deployed for callers that have been undeployed since. */
  private final Set<String> orphans = new HashSet<>();

  private int verticles;
  private @Nullable Future<Node> node;
  private @Nullable ManualTime nodeTime;
  private @Nullable Handle borrowed;
  private Future<?> lastClosed = succeededFuture();

  private NodeHost(Vertx vertx) {
    this.vertx = vertx;
    this.loop = new NodeLoop(vertx);
  }

  static NodeHost of(Vertx vertx) {
    return vertx
        .sharedData()
        .<String, NodeHost>getLocalMap(NodeHost.class.getName())
        .computeIfAbsent("host", absent -> new NodeHost(vertx));
  }

  /** Returns the running node, or throws {@link IllegalStateException}. */
  private synchronized Node node() {
    if (node == null || !node.succeeded()) {
      throw new IllegalStateException(
          "no Corral node is running here; wait for Corral.create, or deploy CorralVerticle");
    }
    return node.result();
  }

  /** See {@link Corral#of}. */
  synchronized Corral borrow() {
    Node running = node();
    if (borrowed == null) {
      borrowed = new Handle(vertx, running, null);
    }
    return borrowed;
  }

  /** See {@link Corral#create}. */
  Future<Corral> open(CorralOptions options) {
    Context caller = vertx.getOrCreateContext();
    CorralOptions copy = new CorralOptions(options);
    return deploy(copy, caller)
        // A node that only orphans hold gives way, so that a verticle can return with other
        // options.
        .recover(
            conflict ->
                isHeldByOrphans()
                    ? undeployOrphans().compose(gone -> deploy(copy, caller))
                    : failedFuture(conflict))
        .compose(id -> undeployOrphans().map(gone -> handleFor(id, caller)));
  }

  private Future<String> deploy(CorralOptions options, Context caller) {
    Promise<String> deployed = Internals.promise(caller);
    // From a context of no verticle's, or the node would be undeployed together with its caller.
    // Its thread is running already: one that the caller started would hold the caller's classes.
    Internals.withoutVerticle(caller)
        .runOnContext(
            run -> vertx.deployVerticle(new CorralVerticle(options)).onComplete(deployed));
    return deployed.future();
  }

  private synchronized boolean isHeldByOrphans() {
    return verticles > 0 && orphans.size() == verticles;
  }

  /** A verticle starts: it starts the node, or shares it. */
  Future<Void> retain(CorralOptions options) {
    ManualClock clock = options.check().getClock();
    ManualTime time = clock == null ? null : ManualTime.of(clock);
    if (time != null && vertx.isClustered()) {
      throw new IllegalArgumentException(
          "clock is set, but Vert.x is clustered, and other nodes keep the real time; test with Vertx.vertx()");
    }
    if (options.getRedis() == null && vertx.isClustered()) {
      throw new IllegalArgumentException(
          "redis is missing; a clustered Vert.x needs it, or its nodes would serve each other's old values");
    }
    Promise<Node> started = Internals.promise(vertx);
    synchronized (this) {
      verticles++;
      if (node == null) {
        nodeTime = time;
        node = lastClosed.transform(closed -> start(options, time));
      }
      node.onComplete(started);
    }
    return started
        .future()
        .compose(running -> running.adopt(options))
        .recover(failure -> release().transform(released -> failedFuture(failure)));
  }

  private Future<Node> start(CorralOptions options, @Nullable ManualTime time) {
    return time == null
        ? Node.start(vertx, loop, options)
        : time.start(loop, manual -> Node.start(vertx, manual, options));
  }

  /**
   * Vert.x closes by undeploying all verticles at once, and the others may need their caches to
   * finish their requests. So a {@link CorralVerticle} that has no parent waits for them.
   */
  Future<Void> outlastOthers(Context verticle) {
    if (!Internals.isClosing(vertx) || Internals.hasParentVerticle(verticle)) {
      return succeededFuture();
    }
    return loop.call(() -> loop.until(this::isOnlyCorralDeployed, STOP_POLL, OTHERS_STOP_TIMEOUT));
  }

  private boolean isOnlyCorralDeployed() {
    return Internals.deployedVerticles(vertx).allMatch(CorralVerticle.class::isInstance);
  }

  /** A verticle stops. The last one closes the node. */
  synchronized Future<Void> release() {
    Promise<Void> released = Internals.promise(vertx);
    if (--verticles > 0) {
      released.complete();
    } else {
      Promise<Void> closed = Promise.promise();
      lastClosed = closed.future();
      Handle lent = borrowed;
      ManualTime time = nodeTime;
      requireNonNull(node)
          .compose(Node::close)
          .onComplete(
              ended -> {
                if (lent != null) {
                  lent.withdrawAll();
                }
                if (time != null) {
                  time.forget(loop);
                }
                closed.complete();
                released.complete();
              });
      node = null;
      nodeTime = null;
      borrowed = null;
    }
    return released.future();
  }

  /**
   * A caller that is undeployed without closing its handle leaves the node running, since others
   * may use it through {@link Corral#of}. Its verticle goes when the next handle opens or closes.
   */
  private Handle handleFor(String id, Context caller) {
    Closeable orphan =
        closed -> {
          synchronized (this) {
            orphans.add(id);
          }
          closed.succeed();
        };
    Internals.lifetimeOf(caller).onEnd(orphan);
    return new Handle(
        vertx,
        node(),
        () -> {
          Internals.lifetimeOf(caller).remove(orphan);
          return Future.join(undeployOrphans(), undeploy(id)).mapEmpty();
        });
  }

  private Future<?> undeployOrphans() {
    List<String> ids;
    synchronized (this) {
      ids = List.copyOf(orphans);
      orphans.clear();
    }
    return Future.join(ids.stream().map(this::undeploy).toList());
  }

  /** When Vert.x is closing, the verticle is waiting for this caller to stop, and goes after it. */
  private Future<Void> undeploy(String id) {
    return Internals.isClosing(vertx) ? succeededFuture() : vertx.undeploy(id).otherwiseEmpty();
  }
}
