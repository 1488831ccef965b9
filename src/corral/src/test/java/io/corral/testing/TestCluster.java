package io.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCluster;
import io.corral.CorralOptions;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Clustered Vert.x instances in this JVM, shared by all tests because they are slow to start, and
 * for each test a Redis and Corral nodes of its own.
 */
public final class TestCluster implements AfterEachCallback {
  private static final List<Vertx> MEMBERS = new ArrayList<>();
  private static final int FIRST_PORT = Ports.free();

  private final List<Corral> nodes = new ArrayList<>();
  private final List<Runnable> cleanups = new ArrayList<>();
  private final String[] redisArguments;
  private RedisServer redis;

  public TestCluster(String... redisArguments) {
    this.redisArguments = redisArguments;
  }

  public static synchronized Vertx vertx(int member) {
    while (MEMBERS.size() <= member) {
      ClusterOptions cluster =
          new ClusterOptions()
              .setName("test-" + ProcessHandle.current().pid())
              .setPort(MEMBERS.isEmpty() ? FIRST_PORT : Ports.free())
              .setMembers(List.of("127.0.0.1:" + FIRST_PORT));
      MEMBERS.add(Await.result(CorralCluster.join(cluster)));
    }
    return MEMBERS.get(member);
  }

  public RedisServer redis() {
    if (redis == null) {
      redis = new RedisServer(redisArguments);
    }
    return redis;
  }

  /** With no overlap, which spares a test that is not about Redis the 2 s of a first start. */
  public CorralOptions options() {
    return defaults().setFailoverOverlap(Duration.ZERO);
  }

  public CorralOptions defaults() {
    return new CorralOptions().setNamespace("shop").setRedis(redis().url());
  }

  public Corral start(int member) {
    return start(member, options());
  }

  public Corral start(int member, CorralOptions options) {
    Corral node = Await.result(Corral.create(vertx(member), options));
    nodes.add(node);
    return node;
  }

  /** Starts nodes on the first members, and waits until each has reached all the others. */
  public List<Corral> startNodes(int count, CorralOptions options) {
    vertx(count - 1);
    List<Corral> started = IntStream.range(0, count).mapToObj(i -> start(i, options)).toList();
    started.forEach(node -> awaitPeers(node, count - 1));
    return started;
  }

  /** Starts a node on a Vert.x of its own, which is in no cluster. */
  public Corral startAlone(CorralOptions options) {
    Vertx own = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    cleanups.add(() -> Await.result(own.close()));
    return Await.result(Corral.create(own, options));
  }

  /** Starts such nodes, and waits until each has reached all the others. */
  public List<Corral> startAlone(int count, CorralOptions options) {
    List<Corral> started = IntStream.range(0, count).mapToObj(i -> startAlone(options)).toList();
    started.forEach(node -> awaitPeers(node, count - 1));
    return started;
  }

  /** Waits until a node follows another for the key, and some node has two reads of it waiting. */
  public static void awaitFollowing(Corral node, String cache, String key) {
    Await.until(
        () ->
            assertThat(Await.result(node.inspect(cache, key)).encode())
                .contains("\"state\":\"following\"", "\"reads\":2"));
    // This question reaches the leader after the follower's own.
    Await.result(node.inspect(cache, key));
  }

  public static void awaitPeers(Corral node, int count) {
    Await.until(
        () ->
            assertThat(Await.result(node.status()).getJsonArray("peers"))
                .hasSize(count)
                .allMatch(peer -> ((JsonObject) peer).getBoolean("reached")));
  }

  public List<Corral> startNodes(int count) {
    return startNodes(count, options());
  }

  /** Deploys a verticle until the test ends. */
  public String deploy(int member, io.vertx.core.Deployable verticle, JsonObject config) {
    Vertx vertx = vertx(member);
    String id =
        Await.result(vertx.deployVerticle(verticle, new DeploymentOptions().setConfig(config)));
    cleanups.add(() -> Await.result(vertx.undeploy(id).otherwiseEmpty()));
    return id;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try {
      cleanups.forEach(Runnable::run);
      Await.results(nodes.stream().map(Corral::close).toList());
    } finally {
      if (redis != null) {
        redis.close();
      }
    }
  }
}
