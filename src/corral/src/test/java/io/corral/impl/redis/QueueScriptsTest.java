package io.corral.impl.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.value.Content;
import io.corral.impl.value.Encoding;
import io.corral.impl.write.Change;
import io.corral.impl.write.MemoryQueue;
import io.corral.impl.write.Place;
import io.corral.impl.write.WriteQueue;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import io.corral.testing.Await;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import io.vertx.redis.client.Redis;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The Lua scripts and the queue in memory, which the simulation runs on, answer alike. */
@ExtendWith(VertxExtension.class)
@Tag("slow")
class QueueScriptsTest {
  private static final List<String> KEYS = List.of("a", "b/{c}", "é\u0000\"", "1e3", "😀");

  private static RedisServer server;

  @RegisterExtension final RedisFleet fleet = new RedisFleet();

  private long now = World.seconds(4e9);
  private final MemoryQueue model = new MemoryQueue(() -> now, bytes -> true);
  private final List<Change> known = new ArrayList<>();
  private WriteQueue lua;

  @BeforeAll
  static void start() {
    server = new RedisServer("--appendonly", "yes", "--appendfsync", "no");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void randomCallsGetTheSameReplies(long seed, Vertx vertx) {
    server.call("FLUSHALL");
    World world = new World(seed);
    lua =
        new RedisQueue(
            new TimedScripts(Redis.createClient(vertx, server.url()), () -> now, 0),
            new SimLoop(world, 1),
            "shop",
            "product");
    int letters = 0;
    for (int step = 0; step < 500; step++) {
      now += World.millis(world.pick(List.of(1, 1, 1, 700, 700, 40_000)));
      act(world);
      String key = world.pick(KEYS);
      same(queue -> queue.find(key));
      letters += same(queue -> queue.letters(Place.START)).size();
    }
    assertThat(letters).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"0, noeviction, false", "1gb, noeviction, true", "1gb, volatile-lru, false"})
  void onlyABoundedRedisThatEvictsNothingCanCrowdAQueueOut(
      String maxmemory, String policy, boolean can, Vertx vertx) {
    RedisQueue queue =
        new RedisQueue(
            new TimedScripts(Redis.createClient(vertx, server.url()), () -> now, 0),
            new SimLoop(new World(1), 1),
            "shop",
            "product");
    server.call("CONFIG", "SET", "maxmemory", maxmemory);
    server.call("CONFIG", "SET", "maxmemory-policy", policy);

    assertThat(Await.result(queue.canBeCrowdedOut())).isEqualTo(can);
  }

  @ParameterizedTest
  @CsvSource({"4, 24", "60, 80"})
  void serverWhoseReplicaHasLeftReplicatesNothingForAWhile(int overlap, int doubt, Vertx vertx) {
    World world = new World(1);
    RedisServer primary = fleet.server("--appendonly", "yes");
    RedisQueue queue =
        new RedisQueue(
            new TimedScripts(
                Redis.createClient(vertx, primary.url()), () -> now, World.seconds(overlap)),
            new SimLoop(world, 1),
            "shop",
            "product");
    List<Change> write = List.of(new Change(Place.START, 1, "a", 1, null));
    BooleanSupplier replicated = () -> Await.result(queue.add(write, 9, 99)).replicated();
    WriteQueue.Claim look = new WriteQueue.Claim(1, 1, 0, Place.START, 0);
    assertThat(replicated.getAsBoolean()).isTrue();

    RedisServer replica = fleet.replicaOf(primary);
    Await.result(queue.take(look));
    replica.call("REPLICAOF", "NO", "ONE");
    RedisFleet.awaitOnline(primary, 0);
    Await.result(queue.take(look));

    world.run(World.seconds(doubt - 1));
    assertThat(replicated.getAsBoolean()).isFalse();
    world.run(World.seconds(1));
    assertThat(replicated.getAsBoolean()).isTrue();
  }

  private void act(World world) {
    int version = world.chance(0.8) ? 1 : 2;
    List<String> keys = some(world, KEYS);
    List<Change> recent = some(world, known.subList(Math.max(0, known.size() - 8), known.size()));
    switch (world.random().nextInt(8)) {
      case 0, 1 -> add(world, keys, version);
      case 2 -> same(queue -> queue.markAnnounced(recent));
      case 3 -> same(queue -> queue.retry(keys, version));
      case 4 -> same(queue -> queue.discard(keys));
      default -> {
        Place after = recent.isEmpty() || world.chance(0.7) ? Place.START : recent.get(0).place();
        WriteQueue.Claim claim =
            new WriteQueue.Claim(
                world.pick(List.of(1L, -3L)),
                version,
                world.chance(0.2) ? 0 : World.seconds(2),
                after,
                world.random().nextInt(6));
        List<Change> taken = new ArrayList<>(same(queue -> queue.take(claim)).writes());
        Map<Change, String> rejected = new LinkedHashMap<>();
        some(world, taken).forEach(change -> rejected.put(change, world.pick(List.of("", "no"))));
        taken.removeIf(change -> rejected.containsKey(change) || world.chance(0.3));
        if (world.chance(0.2)) {
          taken.addAll(recent);
        }
        same(queue -> queue.settle(taken, rejected));
      }
    }
  }

  private void add(World world, List<String> keys, int version) {
    List<Change> changes = new ArrayList<>();
    for (String key : keys) {
      byte[] value = new byte[world.random().nextInt(30)];
      world.random().nextBytes(value);
      Encoding encoding = new Encoding(Encoding.Kind.FIELDS, new byte[world.random().nextInt(4)]);
      Content content =
          world.chance(0.2) ? null : new Content(world.pick(List.of("", "a/b")), value, encoding);
      changes.add(new Change(Place.START, world.random().nextLong(), key, version, content));
    }
    List<Place> places = same(queue -> queue.add(changes, 6, 110)).places();
    for (int i = 0; i < places.size(); i++) {
      if (places.get(i) != null) {
        known.add(new Change(places.get(i), 0, keys.get(i), version, null));
      }
    }
  }

  private <T> T same(Function<WriteQueue, Future<T>> call) {
    T expected = call.apply(model).result();
    assertThat(Await.result(call.apply(lua))).usingRecursiveComparison().isEqualTo(expected);
    return expected;
  }

  private static <T> List<T> some(World world, List<T> all) {
    return all.stream().filter(one -> world.chance(0.4)).toList();
  }
}
