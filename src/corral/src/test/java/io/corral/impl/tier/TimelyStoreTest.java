package io.corral.impl.tier;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.value.CacheKey;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When a wait for Redis is given up, under a simulated clock. */
class TimelyStoreTest {
  private final World world = new World(1);
  private final SimLoop loop = new SimLoop(world, 1);
  private final Servers servers = new Servers();
  private final TimelyStore store = new TimelyStore(loop, servers);

  @Test
  void readBehindLargeValuesIsGivenUpAndNoMoreQueueUntilTheLinkIsClear() {
    servers.answer(200_000, millis(160));
    getMany(100);
    Future<ByteBuffer> small = store.get(key("a"));

    world.run(millis(850));

    assertThat(small.cause()).isInstanceOf(TimelyStore.Slow.class);
    assertThat(store.get(key("a")).failed()).isTrue();
    assertThat(store.set(key("a"), new byte[1], 1).failed()).isTrue();
    assertThat(servers.calls).isEqualTo(101);
    assertThat(world.await(store.get(key("b"))).succeeded()).as("another server").isTrue();

    world.run(seconds(16));
    assertThat(loop.timers()).isZero();
    assertThat(world.await(store.get(key("a"))).succeeded()).isTrue();
  }

  @Test
  void writesAloneCannotQueueWithoutEnd() {
    servers.answer(0, millis(100));

    for (int i = 0; i < 1000; i++) {
      store.set(key("a"), new byte[1], 1);
      world.run(millis(10));
    }

    assertThat(servers.busyUntil.get('a') - world.now()).isLessThan(seconds(9));
  }

  @Test
  void burstOfSmallValuesIsWaitedForWithOneTimer() {
    servers.answer(10, millis(0.04));
    List<Future<ByteBuffer>> burst = getMany(100_000);
    assertThat(loop.timers()).isOne();

    world.run(seconds(5));

    assertThat(burst).allMatch(Future::succeeded);
  }

  @Test
  void burstOfLargeValuesOnAFastLinkIsWaitedFor() {
    servers.answer(8 << 20, millis(70));
    List<Future<ByteBuffer>> burst = getMany(40);

    world.run(seconds(3));

    assertThat(burst).allMatch(Future::succeeded);
  }

  @Test
  void largestValueOnAModestLinkIsWaitedFor() {
    servers.answer(8 << 20, millis(720));

    assertThat(world.await(store.get(key("a"))).succeeded()).isTrue();
  }

  @Test
  void evenABriskRedisIsNotWaitedForWithoutEnd() {
    servers.answer(1 << 20, millis(10));
    List<Future<ByteBuffer>> burst = getMany(2000);

    world.run(seconds(10.1));

    assertThat(burst.get(900).succeeded()).isTrue();
    assertThat(burst.get(1999).failed()).isTrue();
  }

  @Test
  void pauseOfThisProcessIsNotHeldAgainstRedis() {
    servers.answer(10, millis(200));
    Future<ByteBuffer> read = store.get(key("a"));

    loop.freeze();
    world.run(seconds(30));
    loop.thaw(() -> {});

    assertThat(world.await(read).succeeded()).isTrue();
  }

  @Test
  void readThatInsistsWaitsAndTheNextDoesNot() {
    servers.answer(10, seconds(2));
    world.await(store.get(key("a1")));

    Future<ByteBuffer> read = store.insistOn(key("a"), () -> store.get(key("a")));

    assertThat(world.await(read).succeeded()).isTrue();
    assertThat(world.await(store.get(key("a"))).failed()).isTrue();
  }

  private List<Future<ByteBuffer>> getMany(int count) {
    return IntStream.range(0, count).mapToObj(i -> store.get(key("a" + i))).toList();
  }

  private static CacheKey key(String text) {
    return new CacheKey("product", 1, text);
  }

  /** A key's first letter names its server, which answers one call after another. */
  private final class Servers implements EntryStore {
    final Map<Object, Long> busyUntil = new HashMap<>();
    ByteBuffer entry;
    long timeACall;
    int calls;

    void answer(int bytes, long time) {
      entry = ByteBuffer.allocate(bytes);
      timeACall = time;
    }

    @Override
    public Future<ByteBuffer> get(CacheKey key) {
      calls++;
      long done = Math.max(world.now(), busyUntil.getOrDefault(serverOf(key), 0L)) + timeACall;
      busyUntil.put(serverOf(key), done);
      Promise<ByteBuffer> reply = Promise.promise();
      world.after(done - world.now(), () -> loop.execute(() -> reply.complete(entry)));
      return reply.future();
    }

    @Override
    public Future<Void> set(CacheKey key, byte[] value, long lifetime) {
      return get(key).mapEmpty();
    }

    @Override
    public Future<Void> unlink(List<CacheKey> keys) {
      keys.forEach(this::get);
      return Future.succeededFuture();
    }

    @Override
    public Object serverOf(CacheKey key) {
      return key.key().charAt(0);
    }
  }
}
