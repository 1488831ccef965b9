package io.corral.cluster.nodes;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.HttpOrigin;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.http.Warehouse;
import io.corral.cluster.net.ProxyNetwork;
import io.corral.cluster.programs.Application;
import io.corral.cluster.redis.Fleet;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Redis, an origin, and any number of JVMs with one {@link TransportKind}, linked through proxies.
 */
public final class Cluster implements AutoCloseable {
  public static final String NAMESPACE = "shop";

  /** Where Redis keeps the log and the roster. */
  public static final String CONTROL = "corral:" + NAMESPACE + ":control";

  private final Processes processes;
  private final ProxyNetwork network = new ProxyNetwork();
  private final Vertx vertx = Vertx.vertx();
  private final HttpOrigin origin = HttpOrigin.start(vertx);
  private final Warehouse warehouse = Warehouse.start(vertx);
  private final List<String> nodeClasspath = new ArrayList<>(Jvm.classpath());
  private final List<Program> nodes = new ArrayList<>();

  /** The public ports that {@code members} lists, each with the last node that had it. */
  private final Map<Integer, @Nullable Program> seats = new LinkedHashMap<>();

  private int started;
  private ClusterSetup setup;
  private Fleet redis;

  /** Starts Redis and the origin. The directory of the logs is named after {@code run}. */
  public Cluster(String run, ClusterSetup setup) {
    this.processes = new Processes(run);
    this.setup = setup;
    this.redis = setup.topology().start(processes, network, CONTROL);
  }

  public Processes processes() {
    return processes;
  }

  public ClusterSetup setup() {
    return setup;
  }

  public ProxyNetwork network() {
    return network;
  }

  public HttpOrigin origin() {
    return origin;
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  /** Gives the nodes that start from now on Corral's optional dependencies, as a relay needs. */
  public void addOptionalDependencies() {
    nodeClasspath.add(Checkout.resolve("target/corral-node.jar").toString());
  }

  public Fleet redis() {
    return redis;
  }

  public Endpoint endpoint(int port) {
    return new Endpoint(vertx, port);
  }

  /** The nodes that are running, oldest first. */
  public synchronized List<Program> nodes() {
    nodes.removeIf(node -> !node.process().isAlive());
    return List.copyOf(nodes);
  }

  /** Starts or stops nodes until so many are running, and returns them once they are stable. */
  public List<Program> nodes(int count) {
    while (nodes().size() > count) {
      nodes.get(0).process().stop();
    }
    addSeatsFor(count);
    while (nodes.size() < count) {
      addNode(List.of());
      // Members that find no cluster to join would each begin their own.
      nodes.get(0).awaitReady();
    }
    nodes.forEach(Program::awaitReady);
    NodeStatus.awaitStableRoster(() -> nodes.stream().map(Program::status).toList());
    return nodes();
  }

  /** Starts a node with these {@code NAME=value} in its environment, and does not wait for it. */
  public Program addNode(List<String> environment) {
    return addNode(environment, setup);
  }

  /** Stops a node, and starts one at its address with other options. It does not wait for that. */
  public Program restart(Program node, ClusterSetup other) {
    node.process().stop();
    return addNode(List.of(), other);
  }

  /** Adds a JVM that is a member of the cluster, but no node. */
  public Program addClient(Class<?> main, List<String> classpath) {
    Program client = start(main, classpath, List.of(), setup, Ports.free());
    client.awaitReady();
    return client;
  }

  /** Gives every running JVM a new node, on a new Redis. */
  public void switchTo(ClusterSetup next) {
    switchTo(next, startRedis(next.topology()));
  }

  /** Starts a Redis that the nodes do not use yet. */
  public Fleet startRedis(RedisKind topology) {
    return topology.start(processes, network, CONTROL);
  }

  public void switchTo(ClusterSetup next, Fleet nextRedis) {
    nodes().forEach(node -> node.call("/close"));
    redis.processes().forEach(Child::kill);
    setup = next;
    redis = nextRedis;
    String open = "/open?options=" + Endpoint.segment(options(setup).encode());
    nodes.stream().map(node -> node.commands().get(open)).toList().forEach(Wait::result);
  }

  /** The {@code ClusterOptions} of a new member that listens on this port. */
  public JsonObject clusterOptions(int port) {
    List<String> members =
        seats.keySet().stream().map(seat -> Ports.LOOPBACK + ":" + seat).toList();
    String name = processes.directory().getFileName().toString();
    return JsonObject.of("name", name, "port", port, "members", members);
  }

  public JsonObject corralOptions() {
    return options(setup).getJsonObject("corral");
  }

  @Override
  public void close() {
    processes.close();
    network.close();
    Wait.result(vertx.close());
  }

  private JsonObject options(ClusterSetup of) {
    JsonObject corral = of.corral().copy().put("redis", redis.config());
    return JsonObject.of("corral", corral, "cache", of.cache());
  }

  private void addSeatsFor(int count) {
    while (seats.size() < count) {
      seats.put(Ports.free(), null);
    }
  }

  /** A node takes the address of one that has ended, so that the others' lists stay true. */
  private Program addNode(List<String> environment, ClusterSetup own) {
    List<Program> running = nodes();
    addSeatsFor(running.size() + 1);
    int seat =
        seats.entrySet().stream()
            .filter(one -> one.getValue() == null || !running.contains(one.getValue()))
            .findFirst()
            .orElseThrow()
            .getKey();
    Program node = start(Application.class, nodeClasspath, environment, own, seat);
    seats.put(seat, node);
    nodes.add(node);
    return node;
  }

  private Program start(
      Class<?> main,
      List<String> classpath,
      List<String> environment,
      ClusterSetup own,
      int publicMember) {
    String name = main.getSimpleName() + "-" + ++started;
    int member = Ports.free();
    int bus = Ports.free();
    int publicBus = Ports.free();
    int commandPort = Ports.free();
    JsonObject config =
        new JsonObject()
            .put("name", name)
            .put("options", options(own))
            .put("originPort", origin.port())
            .put("commandPort", commandPort);
    if (own.isClustered()) {
      config.put("cluster", clusterOptions(member));
      config.put(
          "ports", JsonObject.of("publicMember", publicMember, "bus", bus, "publicBus", publicBus));
    }
    List<String> command = new ArrayList<>(List.of("env"));
    command.addAll(environment);
    command.addAll(Jvm.command(classpath, main, config.encode()));
    Child process = processes.start(name, command);
    if (own.isClustered()) {
      network.expose(process, publicMember, member);
      network.expose(process, publicBus, bus);
    }
    return new Program(name, process, commandPort, endpoint(commandPort));
  }
}
