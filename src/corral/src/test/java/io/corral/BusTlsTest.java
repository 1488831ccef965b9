package io.corral;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.Hazelcast;
import io.corral.testing.Authority;
import io.corral.testing.Await;
import io.corral.testing.Certificates;
import io.corral.testing.Ports;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real members of one Hazelcast cluster, of which only some belong on its event bus. */
@Tag("slow")
class BusTlsTest {
  private static final int PORT = Ports.free();
  private static final int BUS_PORT = Ports.free();
  private static final List<Vertx> MEMBERS = new ArrayList<>();
  private static final List<String> HEARD = new CopyOnWriteArrayList<>();

  @TempDir static Path directory;
  private static Authority authority;
  private static Certificates issued;
  private static Certificates foreign;
  private static Vertx first;

  @BeforeAll
  static void start() throws Exception {
    authority = new Authority(directory);
    issued = authority.issue("node", "-ext eku=serverAuth,clientAuth");
    foreign = Certificates.create(directory);
    first = join("first", member().setPort(PORT).setBusPort(BUS_PORT).setTls(tls(issued)));
  }

  @AfterAll
  static void stop() {
    MEMBERS.forEach(member -> result(member.close()));
  }

  @Test
  void membersOfOneAuthorityTalkAtTheAddressesThatTheyAdvertise() {
    ClusterOptions behindNat =
        member()
            .setTls(tls(issued))
            .setBusPort(Ports.free())
            .setAdvertisedHost("localhost")
            .setAdvertisedPort(Ports.free())
            .setAdvertisedBusPort(Ports.free());
    forward(behindNat.getAdvertisedPort(), behindNat.getPort());
    AtomicInteger forwarded = forward(behindNat.getAdvertisedBusPort(), behindNat.getBusPort());
    Vertx second = join("second", behindNat);

    assertThat(result(second.eventBus().request("first", "hello")).body()).isEqualTo("first");
    assertThat(result(first.eventBus().request("second", "hello")).body()).isEqualTo("second");
    assertThat(forwarded).hasPositiveValue();
    assertThat(Hazelcast.getAllHazelcastInstances())
        .map(member -> member.getCluster().getLocalMember().getAddress().toString())
        .contains("[localhost]:" + behindNat.getAdvertisedPort());
  }

  @Test
  void membersWithoutTlsOrOfAnotherAuthorityNeitherHearNorAreHeard() throws Exception {
    // The stranger trusts both authorities, so every refusal is the first member's own.
    Path both =
        Files.writeString(
            directory.resolve("both.crt"),
            Files.readString(authority.caFile()) + Files.readString(foreign.certFile()));
    Vertx stranger = join("stranger", member().setTls(tls(foreign).setCaFile(both.toString())));
    Vertx plain = join("plain", member());

    for (String outsider : List.of("stranger", "plain")) {
      assertThat(Await.failure(first.eventBus().sender(outsider).write("private")))
          .isInstanceOf(SSLHandshakeException.class);
    }
    // A sender does not learn that it was refused. The next test sees that on the connection.
    for (Future<?> request : List.of(ask(stranger, "first"), ask(plain, "first"))) {
      assertThat(Await.failure(request))
          .as("the consumer was found, and not reached")
          .isInstanceOfSatisfying(
              ReplyException.class,
              failure -> assertThat(failure.failureType()).isNotEqualTo(ReplyFailure.NO_HANDLERS));
    }
    assertThat(HEARD).doesNotContain("private");
  }

  @Test
  void aClientWithoutACertificateOrOfAnotherAuthorityIsHungUpOn() {
    NetClientOptions anonymous =
        new NetClientOptions()
            .setSsl(true)
            .setHostnameVerificationAlgorithm("HTTPS")
            .setTrustOptions(new PemTrustOptions().addCertPath(authority.caFile().toString()));
    NetClientOptions stranger =
        new NetClientOptions(anonymous)
            .setKeyCertOptions(
                new PemKeyCertOptions()
                    .setCertPath(foreign.certFile().toString())
                    .setKeyPath(foreign.keyFile().toString()));

    assertThat(refusalOf(anonymous)).hasStackTraceContaining("fatal alert");
    assertThat(refusalOf(stranger)).hasStackTraceContaining("fatal alert");
  }

  @Test
  void aBusOffLoopbackNeedsTlsOrAWaiver() {
    for (ClusterOptions exposed :
        List.of(
            new ClusterOptions().setHost("192.0.2.1"),
            new ClusterOptions().setAdvertisedHost("192.0.2.1"))) {
      assertThatThrownBy(() -> CorralCluster.hazelcastConfig(exposed))
          .hasMessageStartingWith("cluster.tls is missing; \"192.0.2.1\" is not a loopback");
      assertThat(Await.failure(CorralCluster.join(exposed))).hasMessageContaining("insecureBus");

      assertThat(hasTls(new ClusterOptions(exposed).setInsecureBus(true))).isFalse();
      assertThat(hasTls(new ClusterOptions(exposed).setTls(tls(issued)))).isTrue();
    }
  }

  @Test
  void aCertificateThatPeersWouldRefuseStopsTheStart() throws Exception {
    Certificates serverOnly = authority.issue("server", "-ext eku=serverAuth");
    Certificates expired = authority.issue("expired", "-startdate -3d -validity 1");

    assertRefused(tls(foreign), "certFile", "must come from an authority in caFile");
    assertRefused(tls(serverOnly), "certFile", "does not permit use for TLS client");
    assertRefused(tls(expired), "certFile", "it expired at ");
    assertRefused(tls(issued).setKeyFile(expired.keyFile().toString()), "keyFile", "not the key");
  }

  @Test
  void aFileThatCannotBeUsedIsNamedButNotShown() throws Exception {
    String key = issued.keyFile().toString();
    Path locked =
        Files.writeString(
            directory.resolve("locked.key"),
            Files.readString(issued.keyFile()).replace("PRIVATE", "ENCRYPTED PRIVATE"));

    assertRefused(new TlsOptions(), "certFile", "is missing");
    assertRefused(tls(issued).setCertFile("nowhere.crt"), "certFile", "no such file");
    assertRefused(tls(issued).setCertFile(directory.toString()), "certFile", "directory");
    assertRefused(tls(issued).setCertFile(key), "certFile", "no well-formed certificate");
    assertRefused(tls(issued).setCaFile(key), "caFile", "no well-formed certificate");
    assertRefused(tls(issued).setKeyFile(issued.certFile().toString()), "keyFile", "holds no key");
    assertRefused(tls(issued).setKeyFile(foreign.keyFile().toString()), "keyFile", "holds no key");
    assertRefused(tls(issued).setKeyFile(locked.toString()), "keyFile", "passphrase");
    assertRefused(
        new TlsOptions(JsonObject.of("certFile", issued.certFile().toString(), "keyFile", key)),
        "caFile",
        "is missing");
  }

  @Test
  void oneFileSavedOnWindowsMayHoldKeyAndCertificate() throws Exception {
    String both = Files.readString(foreign.keyFile()) + Files.readString(foreign.certFile());
    String file =
        Files.writeString(directory.resolve("all.pem"), "\uFEFF" + both.replace("\n", "\r\n"))
            .toString();

    TlsOptions tls = new TlsOptions().setCertFile(file).setKeyFile(file).setCaFile(file);

    assertThat(hasTls(member().setTls(tls))).isTrue();
  }

  private static void assertRefused(TlsOptions tls, String option, String cause) throws Exception {
    assertThat(Await.failure(CorralCluster.join(member().setTls(tls))))
        .hasMessageStartingWith("cluster.tls." + option + " is ")
        .hasMessageContaining(cause)
        .hasMessageNotContaining(Files.readAllLines(issued.keyFile()).get(1));
  }

  private static boolean hasTls(ClusterOptions cluster) {
    return CorralCluster.vertxOptions(cluster, new VertxOptions()).getEventBusOptions().isSsl();
  }

  private static ClusterOptions member() {
    return new ClusterOptions()
        .setName("tls-" + PORT)
        .setPort(Ports.free())
        .setDns("localhost:" + PORT);
  }

  private static TlsOptions tls(Certificates own) {
    return new TlsOptions()
        .setCertFile(own.certFile().toString())
        .setKeyFile(own.keyFile().toString())
        .setCaFile(authority.caFile().toString());
  }

  /** Starts a member that answers at the address of its name. */
  private static Vertx join(String name, ClusterOptions cluster) {
    Vertx member = result(CorralCluster.join(cluster));
    MEMBERS.add(0, member);
    result(
        member
            .eventBus()
            .<String>consumer(
                name,
                message -> {
                  HEARD.add(message.body());
                  message.reply(name);
                })
            .completion());
    return member;
  }

  private static Future<Message<Object>> ask(Vertx from, String address) {
    return from.eventBus().request(address, "private", new DeliveryOptions().setSendTimeout(1000));
  }

  /** From TLS 1.3 on, a client's handshake ends before the server has judged it. */
  private static Throwable refusalOf(NetClientOptions options) {
    NetClient client = first.createNetClient(options);
    Promise<Throwable> refusal = Promise.promise();
    first.runOnContext(
        start ->
            client
                .connect(BUS_PORT, "127.0.0.1")
                .onSuccess(socket -> socket.exceptionHandler(refusal::tryComplete))
                .onFailure(refusal::tryComplete));
    return result(refusal.future().eventually(client::close));
  }

  /** Forwards a port, and counts its connections. */
  private static AtomicInteger forward(int from, int to) {
    AtomicInteger connections = new AtomicInteger();
    NetClient client = first.createNetClient();
    result(
        first
            .createNetServer()
            .connectHandler(
                outside -> {
                  connections.incrementAndGet();
                  outside.pause();
                  client
                      .connect(to, "127.0.0.1")
                      .onSuccess(
                          inside -> Future.all(inside.pipeTo(outside), outside.pipeTo(inside)))
                      .onFailure(refused -> outside.close());
                })
            .listen(from, "127.0.0.1"));
    return connections;
  }
}
