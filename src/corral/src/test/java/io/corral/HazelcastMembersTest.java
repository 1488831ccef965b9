package io.corral;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.version.MemberVersion;
import io.corral.testing.Await;
import io.corral.testing.Ports;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.shareddata.AsyncMap;
import io.vertx.core.shareddata.ClusterSerializable;
import io.vertx.core.shareddata.Counter;
import io.vertx.core.shareddata.Lock;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.naming.CompositeName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A cluster of two real members: one of {@link CorralCluster}, and one of the sample file. */
class HazelcastMembersTest {
  private static final String NAME = "members-" + ProcessHandle.current().pid();
  private static final List<Member> MEMBERS = new ArrayList<>();

  private record Member(String kind, int port, Vertx vertx, HazelcastInstance hazelcast) {
    AsyncMap<String, Object> map() {
      return result(vertx.sharedData().getAsyncMap("values"));
    }

    Member other() {
      return MEMBERS.get(1 - MEMBERS.indexOf(this));
    }

    /** A key that the other member owns, so that work on it crosses the network. */
    String remoteKey(String prefix) {
      return IntStream.iterate(0, i -> i + 1)
          .mapToObj(i -> prefix + i)
          .filter(
              key -> !hazelcast.getPartitionService().getPartition(key).getOwner().localMember())
          .findFirst()
          .orElseThrow();
    }

    @Override
    public String toString() {
      return kind;
    }
  }

  record Listed(String name) implements Serializable {}

  record Unlisted(String name) implements Serializable {
    static final AtomicInteger MADE = new AtomicInteger();

    Unlisted {
      MADE.incrementAndGet();
    }
  }

  record NotSerializable(String name) {}

  /** As a session of Vert.x Web is stored. */
  public static final class Visit implements ClusterSerializable {
    long pages;

    @Override
    public void writeToBuffer(Buffer buffer) {
      buffer.appendLong(pages);
    }

    @Override
    public int readFromBuffer(int at, Buffer buffer) {
      pages = buffer.getLong(at);
      return at + Long.BYTES;
    }
  }

  @BeforeAll
  static void join() throws IOException {
    int first = Ports.free();
    int second = Ports.free();
    ClusterOptions cluster =
        new ClusterOptions().setName(NAME).setPort(first).setMembers(List.of("127.0.0.1:" + first));
    start("CorralCluster", first, CorralCluster.hazelcastConfig(cluster));
    start(
        "conf/hazelcast.xml",
        second,
        Config.loadFromString(
            Files.readString(Path.of("conf/hazelcast.xml"))
                .replace(">shop<", ">" + NAME + "<")
                .replaceAll(":570[123]<", ":" + first + "<")
                .replace(">5704<", ">" + second + "<")));
    HazelcastInstance oldest = MEMBERS.get(0).hazelcast;
    Await.until(
        () -> {
          assertThat(oldest.getCluster().getMembers()).hasSize(2);
          assertThat(oldest.getPartitionService().getPartitions())
              .anyMatch(partition -> !partition.getOwner().localMember());
          assertThat(oldest.getPartitionService().isClusterSafe()).isTrue();
        });
  }

  private static void start(String kind, int port, Config config) {
    config
        .getSerializationConfig()
        .getJavaSerializationFilterConfig()
        .getWhitelist()
        .addClasses(Listed.class.getName());
    HazelcastClusterManager manager = new HazelcastClusterManager(config);
    Vertx vertx =
        result(
            Vertx.builder()
                .with(CorralCluster.vertxOptions(new ClusterOptions(), new VertxOptions()))
                .withClusterManager(manager)
                .buildClustered());
    MEMBERS.add(new Member(kind, port, vertx, manager.getHazelcastInstance()));
  }

  @AfterAll
  static void leave() {
    MEMBERS.forEach(member -> result(member.vertx.close()));
  }

  static List<Member> members() {
    return MEMBERS;
  }

  @Test
  void membersAreOfAVersionWithoutTheKnownFlaws() {
    assertThat(MEMBERS.get(0).hazelcast.getCluster().getLocalMember().getVersion())
        .isGreaterThanOrEqualTo(MemberVersion.of(5, 7, 0));
  }

  @ParameterizedTest
  @MethodSource("members")
  void clientIsRefusedThoughItKnowsTheClustersName(Member member) {
    ClientConfig client = new ClientConfig().setClusterName(NAME);
    client.getNetworkConfig().addAddress("127.0.0.1:" + member.port);
    client.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
    client
        .getConnectionStrategyConfig()
        .getConnectionRetryConfig()
        .setClusterConnectTimeoutMillis(0);

    assertThatThrownBy(() -> HazelcastClient.newHazelcastClient(client).shutdown())
        .hasMessageContaining("Unable to connect to any cluster");
  }

  @ParameterizedTest
  @MethodSource("members")
  void classThatIsNotListedIsNeverDeserialized(Member member) throws Exception {
    Unlisted unlisted = new Unlisted("lamp");
    int made = Unlisted.MADE.get();

    assertRefused(member, unlisted, Unlisted.class);
    assertRefused(member, List.of(unlisted), Unlisted.class);
    assertRefused(member, new Unlisted[] {unlisted}, Unlisted.class);
    assertRefused(member, new CompositeName("a/b"), CompositeName.class);

    assertThat(Unlisted.MADE).hasValue(made);
  }

  @ParameterizedTest
  @MethodSource("members")
  void noClassIsSerializedByReflection(Member member) {
    IMap<String, Object> map = member.hazelcast.getMap("values");

    assertThatThrownBy(() -> map.put("reflected", new NotSerializable("lamp")))
        .isInstanceOf(HazelcastSerializationException.class);
  }

  @ParameterizedTest
  @MethodSource("members")
  void sharedMapsHoldPlainValuesVertxsOwnAndListedClasses(Member member) {
    List<Object> values =
        List.of(
            "lamp",
            35L,
            new byte[] {1},
            new String[] {"a"},
            UUID.randomUUID(),
            DayOfWeek.MONDAY,
            Instant.EPOCH,
            ZonedDateTime.parse("2020-01-01T00:00+01:00[Europe/Paris]"),
            Map.of("prices", List.of(new BigDecimal("1.50"), 2, Duration.ZERO)),
            JsonObject.of("a", 1),
            JsonArray.of("a"),
            Buffer.buffer("a"),
            new Listed("lamp"));
    for (Object value : values) {
      assertThat(result(readBy(member, value))).isEqualTo(value);
    }
    Visit visit = new Visit();
    visit.pages = 3;
    assertThat(((Visit) result(readBy(member, visit))).pages).isEqualTo(3);
  }

  @ParameterizedTest
  @MethodSource("members")
  void countersLocksAndTheEventBusWorkAcrossMembers(Member member) {
    String name = member.remoteKey("shared");
    Counter counter = result(member.vertx.sharedData().getCounter(name));
    assertThat(result(counter.addAndGet(2))).isEqualTo(2);
    assertThat(result(counter.getAndIncrement())).isEqualTo(2);
    assertThat(result(counter.compareAndSet(3, 4))).isTrue();

    Lock lock = result(member.vertx.sharedData().getLock(name));
    assertThat(Await.failure(member.other().vertx.sharedData().getLockWithTimeout(name, 10)))
        .hasMessageContaining("Timed out");
    lock.release();
    result(member.other().vertx.sharedData().getLock(name)).release();

    result(
        member.other().vertx.eventBus().consumer(name, asked -> asked.reply("here")).completion());
    assertThat(result(member.vertx.eventBus().request(name, "")).body()).isEqualTo("here");
  }

  /** Hazelcast decides by the exception whether to try a call again. */
  @ParameterizedTest
  @MethodSource("members")
  void anotherMembersExceptionArrivesAsItself(Member member) {
    assertThatThrownBy(() -> member.hazelcast.getMap("values").unlock(member.remoteKey("free")))
        .isInstanceOf(IllegalMonitorStateException.class);
  }

  private static void assertRefused(Member member, Object value, Class<?> named) {
    assertThat(Await.failure(readBy(member, value)))
        .hasMessageContaining(named.getName() + " is not allowed");
  }

  private static Future<Object> readBy(Member member, Object value) {
    result(member.other().map().put("value", value));
    return member.map().get("value");
  }
}
