package io.corral.cluster.bench.contenders;

import static io.vertx.redis.client.Request.cmd;

import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.cluster.bench.harness.TrioNode;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * No cache, but the least that one must do. A read is a pipelined {@code GET} that is not decoded,
 * and an invalidation is a round trip to Redis and then one over the event bus.
 */
final class FloorClient implements Client {
  private static final String ECHO = "echo.";

  private final Vertx vertx;
  private final EventLoops loops;

  /** Held, because Vert.x closes a client that is no longer reachable. */
  private final Redis client;

  private final RedisConnection redis;
  private final String neighbour;

  FloorClient(JvmAddresses place) {
    vertx = TrioNode.join(place);
    loops = new EventLoops(vertx);
    client = Redis.createClient(vertx, place.redis());
    redis = Wait.result(client.connect());
    neighbour = ECHO + (place.index() == 0 ? 1 : 0);
    Wait.result(
        vertx.eventBus().consumer(ECHO + place.index(), asked -> asked.reply("")).completion());
  }

  @Override
  public void awaitPeers(int nodes) {
    Wait.until(
        "the neighbour answers",
        () -> Wait.result(vertx.eventBus().request(neighbour, "").map(true).otherwise(false)));
  }

  @Override
  public Cache open(String name, boolean cramped, TimedOrigin origin) {
    return new Cache() {
      @Override
      public void get(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
        redis
            .send(cmd(Command.GET).arg(key))
            .onComplete(
                (reply, failure) -> {
                  if (failure != null) {
                    then.accept(null, failure);
                  } else if (reply == null) {
                    fill(key, origin).onComplete(then::accept);
                  } else {
                    boolean right = isOf(key, reply.toBuffer(), origin.shape());
                    then.accept(right ? new Values.Undecoded(key, origin.revision()) : null, null);
                  }
                });
      }

      @Override
      public @Nullable Object hit(String key) {
        return null;
      }

      @Override
      public void invalidate(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
        redis
            .send(cmd(Command.PING))
            .compose(pong -> vertx.eventBus().request(neighbour, key))
            .onComplete(then::accept);
      }

      @Override
      public void discard() {}
    };
  }

  @Override
  public void start(int eventLoop, Runnable caller) {
    loops.run(eventLoop, caller);
  }

  private Future<Object> fill(String key, TimedOrigin origin) {
    return Future.fromCompletionStage(origin.load(key), loops.first())
        .compose(
            item ->
                redis.send(cmd(Command.SET).arg(key).arg(key + origin.shape().text())).map(item));
  }

  private static boolean isOf(String key, Buffer bytes, Shape shape) {
    return bytes.length() == key.length() + shape.text().length()
        && bytes.getString(0, key.length()).equals(key);
  }
}
