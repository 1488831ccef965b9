package io.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.RedisConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Starts Redis as users run it: replicated under Sentinels, or as a Cluster. With certificates, the
 * servers talk TLS to Corral and to each other, and keep a plain port for the test.
 */
public final class RedisFleet implements AfterEachCallback {
  public static final String MASTER_NAME = "shop";

  private final Map<RedisServer, Integer> ports = new LinkedHashMap<>();
  private Certificates tls;

  public void useTls(Certificates certificates) {
    tls = certificates;
  }

  public RedisServer server(String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    int tlsPort = Ports.free();
    if (tls != null) {
      all.addAll(tls.redisArguments(tlsPort));
      all.addAll(List.of("--tls-replication", "yes", "--tls-cluster", "yes"));
    }
    RedisServer server = new RedisServer(all.toArray(String[]::new));
    ports.put(server, tls == null ? server.port() : tlsPort);
    return server;
  }

  /** The configuration that has these servers as its endpoints. */
  public RedisConfig config(RedisConfig.Type type, List<RedisServer> endpoints) {
    String scheme = tls == null ? "redis" : "rediss";
    RedisConfig config =
        new RedisConfig()
            .setType(type)
            .setEndpoints(
                endpoints.stream()
                    .map(server -> scheme + "://127.0.0.1:" + ports.get(server))
                    .toList());
    if (type == RedisConfig.Type.SENTINEL) {
      config.setMasterName(MASTER_NAME);
    }
    if (tls != null) {
      String cert = tls.certFile().toString();
      config.setCaFile(cert).setCertFile(cert).setKeyFile(tls.keyFile().toString());
    }
    return config;
  }

  public RedisServer replicaOf(RedisServer primary) {
    primary.call("CONFIG", "SET", "repl-diskless-sync-delay", "0");
    RedisServer replica = server("--replicaof", "127.0.0.1", "" + ports.get(primary));
    Wait.until("the replica follows", () -> replica.info("master_link_status").equals("up"));
    String online = "port=" + ports.get(replica) + ",state=online";
    Wait.until("its primary counts it", () -> replicationOf(primary).contains(online));
    return replica;
  }

  public static void awaitOnline(RedisServer primary, int replicas) {
    Wait.until(
        replicas + " replicas are online",
        () ->
            replicationOf(primary).lines().filter(line -> line.contains("state=online")).count()
                == replicas);
  }

  private static String replicationOf(RedisServer server) {
    return (String) server.call("INFO", "replication");
  }

  /** Three Sentinels that know each other. */
  public List<RedisServer> sentinelsOf(RedisServer primary) {
    List<RedisServer> sentinels = Stream.generate(() -> server("--sentinel")).limit(3).toList();
    for (RedisServer sentinel : sentinels) {
      sentinel.call("SENTINEL", "MONITOR", MASTER_NAME, "127.0.0.1", ports.get(primary), 2);
      sentinel.call(
          "SENTINEL",
          "SET",
          MASTER_NAME,
          "down-after-milliseconds",
          1000,
          "failover-timeout",
          3000);
    }
    Await.until(
        () ->
            sentinels.forEach(
                sentinel ->
                    assertThat((String) sentinel.call("INFO", "sentinel"))
                        .contains("sentinels=3")));
    return sentinels;
  }

  /** Three primaries, each with a third of the slots. */
  public List<RedisServer> cluster(int nodeTimeoutMillis, String... arguments) {
    List<RedisServer> shards =
        Stream.generate(
                () ->
                    server(
                        Stream.concat(
                                Stream.of(
                                    "--cluster-enabled",
                                    "yes",
                                    "--cluster-node-timeout",
                                    "" + nodeTimeoutMillis,
                                    "--cluster-require-full-coverage",
                                    "no"),
                                Stream.of(arguments))
                            .toArray(String[]::new)))
            .limit(3)
            .toList();
    for (int i = 0; i < 3; i++) {
      Stream<Object> slots =
          IntStream.range(16_384 * i / 3, 16_384 * (i + 1) / 3).boxed().map(slot -> slot);
      shards.get(i).call(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray());
      shards.get(i).call("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
    }
    shards.forEach(shard -> shard.call("CLUSTER", "MEET", "127.0.0.1", ports.get(shards.get(0))));
    Await.until(
        () ->
            shards.forEach(
                shard ->
                    assertThat((String) shard.call("CLUSTER", "INFO"))
                        .contains("cluster_state:ok", "cluster_slots_ok:16384")));
    return shards;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    ports.keySet().forEach(RedisServer::close);
  }
}
