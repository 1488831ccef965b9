package io.corral.impl.redis;

import static io.corral.testing.Await.result;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.RedisConfig;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.testing.RedisServer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The writes of one turn, which go out in batches. */
@ExtendWith(VertxExtension.class)
class RedisEntriesTest {
  private static final int WRITES = 3000;

  private final RedisServer server = new RedisServer();
  private Context context;
  private RedisEntries entries;

  @BeforeEach
  void connect(Vertx vertx) {
    context = vertx.getOrCreateContext();
    Loop loop = new Timeless(context);
    Dialer dialer = new Dialer(vertx, loop, new RedisConfig(server.url()), new RedisCounts());
    inOneTurn(
        1,
        first -> {
          Topology redis = new Standalone(dialer, dialer.endpoints().get(0), Overlap.of(0));
          entries = new RedisEntries(redis, loop, "test", () -> 100);
          return entries.get(keyOf(0));
        });
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void eachEntryIsWrittenUnderItsOwnKeyWhateverItsSize() {
    assertThat(inOneTurn(WRITES, this::write)).allMatch(Future::succeeded);

    List<Future<ByteBuffer>> read = inOneTurn(WRITES, key -> entries.get(keyOf(key)));

    for (int key = 0; key < WRITES; key++) {
      assertThat(read.get(key).result()).isEqualTo(ByteBuffer.wrap(entryOf(key)));
    }
  }

  @Test
  void readComesAfterTheWritesOfItsTurn() {
    List<Future<Object>> calls =
        inOneTurn(
            4,
            call ->
                (call % 3 == 0 ? entries.get(keyOf(call - 1)) : write(call))
                    .map(any -> (Object) any));

    assertThat(calls.get(3).result()).isEqualTo(ByteBuffer.wrap(entryOf(2)));
  }

  @Test
  void writeThatRedisRefusesFailsAloneAndForItsOwnReason() {
    server.call("ACL", "SETUSER", "default", "resetkeys", "~*[0-8]");

    List<Future<Void>> writes = inOneTurn(100, this::write);

    for (int key = 0; key < writes.size(); key++) {
      if (key % 10 == 9) {
        assertThat(RedisErrors.is(writes.get(key).cause(), "NOPERM")).isTrue();
      } else {
        assertThat(writes.get(key).succeeded()).isTrue();
      }
    }
  }

  private Future<Void> write(int key) {
    return entries.set(keyOf(key), entryOf(key), HOURS.toNanos(1));
  }

  private <T> List<Future<T>> inOneTurn(int count, IntFunction<Future<T>> call) {
    List<Future<T>> calls =
        result(
            Future.future(
                made ->
                    context.runOnContext(
                        turn -> made.complete(IntStream.range(0, count).mapToObj(call).toList()))));
    result(Future.join(calls).otherwiseEmpty());
    return calls;
  }

  private static CacheKey keyOf(int key) {
    return new CacheKey("cache", 1, "k" + key);
  }

  private static byte[] entryOf(int key) {
    return ByteBuffer.allocate(key % 100 == 50 ? 100_000 : 4).putInt(key).array();
  }

  /** Its timers never fire. */
  private record Timeless(Context context) implements Loop {
    @Override
    public long now() {
      return 0;
    }

    @Override
    public RandomGenerator random() {
      return ThreadLocalRandom.current();
    }

    @Override
    public boolean execute(Runnable task) {
      context.runOnContext(now -> task.run());
      return true;
    }

    @Override
    public Timer schedule(long delay, Runnable task) {
      return Timer.NONE;
    }
  }
}
