package io.corral.node;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCluster;
import io.corral.CorralException;
import io.corral.CorralOptions;
import io.corral.ErrorCode;
import io.corral.changes.ChangeOptions;
import io.corral.changes.ChangeStream;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Hosts;
import io.corral.impl.config.Text;
import io.corral.impl.web.HttpApi;
import io.corral.outbox.OutboxOptions;
import io.corral.outbox.OutboxRelay;
import io.corral.spi.RunningNode;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.util.NetUtil;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts and stops the node of a file. Both block, so never call them on an event loop.
 *
 * <p>HTTP has a Vert.x of its own, because a clustered one does not exist until it has joined, and
 * the probes must answer meanwhile.
 */
final class StandaloneNode implements AutoCloseable {
  private static final Logger LOG = System.getLogger(StandaloneNode.class.getName());
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

  // All steps of closing together must take less than the 30 s that Kubernetes gives a pod.
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration SOURCE_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration FRONT_TIMEOUT = Duration.ofSeconds(2);

  private final NodeFile file;
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Vertx front = Vertx.vertx(vertxOptions());

  /** The deployments of the outbox's relay and the change stream. */
  private final List<String> sources = new CopyOnWriteArrayList<>();

  private volatile int port;
  private volatile @Nullable String servers;
  private volatile @Nullable Vertx vertx;
  private volatile @Nullable Corral corral;
  private volatile @Nullable Corral serving;
  private volatile boolean stopping;

  StandaloneNode(NodeFile file) {
    this.file = file;
  }

  /** Returns once the node is ready, or throws {@link CommandFailure}. Close it in either case. */
  void start() {
    listen();
    join();
  }

  void listen() {
    HttpOptions http = file.http();
    NodeRoutes routes =
        new NodeRoutes(
            front,
            new HttpApi(http.access(), this::node),
            this::requireReady,
            () -> serving,
            metrics);
    DeploymentOptions eachCore =
        new DeploymentOptions().setInstances(Runtime.getRuntime().availableProcessors());
    servers =
        await(
            "http cannot listen on " + NetUtil.toSocketAddressString(http.host(), http.port()),
            front.deployVerticle(() -> new HttpVerticle(file, routes, this::listensOn), eachCore));
  }

  void join() {
    ClusterOptions cluster = file.cluster();
    Vertx joined = cluster == null ? Vertx.vertx(vertxOptions()) : joinCluster(cluster);
    vertx = joined;
    CorralOptions options = new CorralOptions(file.corral()).setMeterRegistry(metrics);
    corral = await("the node cannot start", Corral.create(joined, options));
    OutboxOptions outbox = file.outbox();
    if (outbox != null) {
      sources.add(await("outbox cannot be used", joined.deployVerticle(new OutboxRelay(outbox))));
    }
    ChangeOptions changes = file.changes();
    if (changes != null) {
      sources.add(
          await("changes cannot be used", joined.deployVerticle(new ChangeStream(changes))));
    }
    serving = Corral.of(joined);
  }

  String url() {
    return file.http().scheme() + "://" + NetUtil.toSocketAddressString(file.http().host(), port);
  }

  boolean isRunning() {
    return serving != null && !stopping;
  }

  boolean isClosed() {
    return stopping;
  }

  /** Closes what has started. A step that fails or is late does not keep the next from running. */
  @Override
  public synchronized void close() {
    if (stopping) {
      return;
    }
    stopping = true;
    String deployment = servers;
    if (deployment != null) {
      finish("HTTP", HttpVerticle.DRAIN_TIMEOUT.plusSeconds(1), () -> front.undeploy(deployment));
    }
    Vertx joined = vertx;
    if (joined != null) {
      sources.forEach(
          source ->
              finish("A source of invalidations", SOURCE_TIMEOUT, () -> joined.undeploy(source)));
    }
    if (corral != null) {
      finish("Corral", CLOSE_TIMEOUT, corral::close);
    }
    if (joined != null) {
      finish("Vert.x", CLOSE_TIMEOUT, joined::close);
    }
    finish("The HTTP event loops", FRONT_TIMEOUT, front::close);
    metrics.close();
  }

  /** Throws unless the node should be sent requests. */
  private void requireReady() {
    if (stopping) {
      throw new CorralException(ErrorCode.OVERLOADED, "this node is stopping");
    }
    // Anyone may ask, so the cause is left to the status, which needs the token.
    if (RunningNode.of(node()).redisRefusal() != null) {
      throw new CorralException(
          ErrorCode.OVERLOADED, "this node cannot use its Redis; its status and its log say why");
    }
  }

  /** For the HTTP API, which listens before there is a node, and goes on serving while it stops. */
  private Corral node() {
    Corral node = serving;
    if (node == null) {
      throw new CorralException(ErrorCode.OVERLOADED, "this node is still starting");
    }
    return node;
  }

  private void listensOn(int actualPort) {
    port = actualPort;
  }

  private Vertx joinCluster(ClusterOptions cluster) {
    checkFree(cluster.getHost(), cluster.getPort());
    checkFree(cluster.getHost(), cluster.getBusPort());
    return await("cluster cannot be joined", CorralCluster.join(cluster, vertxOptions()));
  }

  /** Joining finds this out only after seconds, and words it in terms of other options. */
  private void checkFree(String host, int clusterPort) {
    try {
      new ServerSocket(clusterPort, 1, Hosts.resolve(host)).close();
    } catch (IOException e) {
      String address = NetUtil.toSocketAddressString(host, clusterPort);
      throw failure("cluster cannot listen on " + address, Text.reason(e));
    }
  }

  private <T> T await(String problem, Future<T> step) {
    try {
      return step.await(START_TIMEOUT.toMillis(), MILLISECONDS);
    } catch (Exception e) {
      throw failure(problem, reason(e, START_TIMEOUT));
    }
  }

  private CommandFailure failure(String problem, String reason) {
    return CommandFailure.cannotStart(file.path(), problem + ": " + reason);
  }

  private static void finish(String part, Duration timeout, Supplier<Future<Void>> close) {
    try {
      close.get().await(timeout.toMillis(), MILLISECONDS);
    } catch (Exception e) {
      LOG.log(Level.WARNING, part + " did not close cleanly: " + reason(e, timeout));
    }
  }

  private static String reason(Exception failure, Duration timeout) {
    return failure instanceof TimeoutException
        ? "it took longer than " + Durations.format(timeout)
        : Text.reason(failure);
  }

  /** With no cache of files, Vert.x leaves nothing in the temporary directory after a kill. */
  private static VertxOptions vertxOptions() {
    return new VertxOptions()
        .setFileSystemOptions(
            new FileSystemOptions()
                .setClassPathResolvingEnabled(false)
                .setFileCachingEnabled(false));
  }
}
