package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Certificates;
import io.corral.testing.Database;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** ACL users and TLS, on every kind of Redis. */
@Tag("slow")
class SecuredRedisTest {
  private static final Pattern DOCUMENTED_ACL = Pattern.compile("(?s)```\nACL SETUSER (.*?)```");

  @RegisterExtension
  @org.junit.jupiter.api.Order(1)
  final RedisFleet fleet = new RedisFleet();

  @RegisterExtension
  @org.junit.jupiter.api.Order(2)
  final TestCluster cluster = new TestCluster();

  private static Certificates certificates;
  private static Certificates nameOnly;

  @BeforeAll
  static void createCertificates(@TempDir Path directory) throws Exception {
    certificates = Certificates.create(directory);
    nameOnly = Certificates.holding(directory, "DNS:localhost");
  }

  @ParameterizedTest
  @EnumSource
  void userWithTheDocumentedRightsWorksOverMutualTls(RedisConfig.Type type) throws IOException {
    fleet.useTls(certificates);
    List<RedisServer> servers =
        type == RedisConfig.Type.CLUSTER ? fleet.cluster(5000) : List.of(fleet.server());
    List<RedisServer> endpoints =
        type == RedisConfig.Type.SENTINEL ? fleet.sentinelsOf(servers.get(0)) : servers;
    List<String[]> documented =
        DOCUMENTED_ACL
            .matcher(Files.readString(Path.of("docs/redis.md")))
            .results()
            .map(acl -> ("ACL SETUSER " + acl.group(1)).split("\\s+"))
            .toList();
    servers.forEach(
        server -> assertThat(server.call((Object[]) documented.get(0))).isEqualTo("OK"));
    if (type == RedisConfig.Type.SENTINEL) {
      for (RedisServer sentinel : endpoints) {
        assertThat(sentinel.call((Object[]) documented.get(1))).isEqualTo("OK");
        assertThat(sentinel.call("ACL", "SETUSER", "default", "off")).isEqualTo("OK");
      }
    }
    RedisConfig config = fleet.config(type, endpoints).setUser("corral").setPassword("PASSWORD");
    List<Corral> nodes =
        cluster.startAlone(
            2,
            new CorralOptions()
                .setNamespace("shop")
                .setRedis(config)
                .setLogWindow(2)
                .setFailoverOverlap(Duration.ofSeconds(3)));
    Catalog catalog = new Catalog().put("42", "v1");
    List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();

    for (String version : List.of("v2", "v3", "v4")) {
      catalog.put("42", version);
      result(caches.get(1).invalidate("42"));
      assertThat(result(caches.get(0).get("42"))).isEqualTo(version);
      assertThat(result(caches.get(1).getEntry("42")).source()).isEqualTo(Source.REDIS);
    }

    servers.forEach(server -> server.call("CONFIG", "SET", "appendonly", "yes"));
    Database database = new Database();
    CorralCache<String> viewed =
        nodes.get(0).cache("viewed", String.class, Database.behind(), database, database);
    result(viewed.put("ann", "42"));
    Await.until(() -> assertThat(Status.of(nodes.get(0)).encode()).contains("\"delivered\":1"));
    assertThat(database.rows()).containsEntry("ann", "42");

    assertThat(servers)
        .allMatch(server -> ((List<?>) server.call("ACL", "LOG")).isEmpty(), "denied nothing");
    assertThat(servers)
        .anyMatch(server -> ((String) server.call("CLIENT", "LIST")).contains("user=corral"));
    String unused = type == RedisConfig.Type.CLUSTER ? "publish" : "ssubscribe";
    assertThat(servers).allMatch(server -> server.calls(unused) == 0, "never " + unused);
  }

  @ParameterizedTest
  @EnumSource(names = {"SENTINEL", "CLUSTER"})
  void announcedAddressesMayShowTheCertificateOfTheEndpointsName(RedisConfig.Type type) {
    fleet.useTls(nameOnly);
    List<RedisServer> endpoints =
        type == RedisConfig.Type.CLUSTER
            ? fleet.cluster(5000).subList(0, 1)
            : fleet.sentinelsOf(fleet.server());

    Corral node =
        cluster.start(
            0, byName(fleet.config(type, endpoints)).setFailoverOverlap(Duration.ofSeconds(3)));

    Status.awaitLease(node, true);
    assertThat(Status.redisErrors(node, "disconnected")).isZero();
  }

  @Test
  void announcedAddressNeedsATrustedCertificateForItselfOrAnEndpoint(@TempDir Path directory)
      throws Exception {
    Certificates other = Certificates.holding(directory, "DNS:other.example,IP:127.0.0.2");
    Path all = directory.resolve("all.pem");
    for (Certificates one : List.of(nameOnly, certificates, other)) {
      Files.writeString(all, Files.readString(one.certFile()), CREATE, APPEND);
    }
    fleet.useTls(nameOnly);
    RedisServer primary = fleet.server();
    RedisConfig config = fleet.config(RedisConfig.Type.SENTINEL, fleet.sentinelsOf(primary));
    CorralOptions trustingAll = byName(new RedisConfig(config).setCaFile(all.toString()));

    show(primary, other);
    assertThat(failure(Corral.create(TestCluster.vertx(0), trustingAll)))
        .hasMessageContainingAll("cannot be used over TLS", "127.0.0.1 or localhost");

    show(primary, certificates);
    assertThat(failure(Corral.create(TestCluster.vertx(0), byName(config))))
        .hasMessageContainingAll("cannot be used over TLS", "PKIX");
    Status.awaitLease(
        cluster.start(0, trustingAll.setFailoverOverlap(Duration.ofSeconds(3))), true);
  }

  private static void show(RedisServer server, Certificates shown) {
    assertThat(
            server.call(
                "CONFIG",
                "SET",
                "tls-cert-file",
                shown.certFile(),
                "tls-key-file",
                shown.keyFile()))
        .isEqualTo("OK");
  }

  private static CorralOptions byName(RedisConfig config) {
    List<String> named =
        config.getEndpoints().stream().map(url -> url.replace("127.0.0.1", "localhost")).toList();
    return new CorralOptions()
        .setNamespace("shop")
        .setRedis(new RedisConfig(config).setEndpoints(named));
  }

  @ParameterizedTest
  @EnumSource(names = {"STANDALONE", "SENTINEL"})
  void plainUrlOfAServerThatRequiresTlsIsRefusedAtStart(RedisConfig.Type type) {
    fleet.useTls(certificates);
    RedisServer server = fleet.server();
    RedisConfig secured =
        fleet.config(
            type, type == RedisConfig.Type.SENTINEL ? fleet.sentinelsOf(server) : List.of(server));
    RedisConfig plain =
        new RedisConfig()
            .setType(type)
            .setEndpoints(
                secured.getEndpoints().stream()
                    .map(url -> url.replace("rediss:", "redis:"))
                    .toList());
    if (secured.getMasterName() != null) {
      plain.setMasterName(secured.getMasterName());
    }

    assertThat(
            failure(
                Corral.create(
                    TestCluster.vertx(0),
                    new CorralOptions().setNamespace("shop").setRedis(plain))))
        .hasMessageContaining("requires TLS; write rediss://");
  }

  @Test
  void certificateThatIsUntrustedForAnotherNameOrMissingIsRefusedAtStart() {
    fleet.useTls(certificates);
    RedisConfig good = fleet.config(RedisConfig.Type.STANDALONE, List.of(fleet.server()));
    String url = good.getEndpoints().get(0);

    for (RedisConfig bad :
        List.of(
            new RedisConfig(url),
            new RedisConfig(good).setEndpoints(List.of(url.replace("127.0.0.1", "localhost"))),
            new RedisConfig(good).setCaFile("no-such.pem"),
            new RedisConfig(url).setCaFile(good.getCaFile()))) {
      CorralOptions options = new CorralOptions().setNamespace("shop").setRedis(bad);
      assertThat(failure(Corral.create(TestCluster.vertx(0), options)))
          .hasMessageContaining("cannot be used over TLS");
    }
  }
}
