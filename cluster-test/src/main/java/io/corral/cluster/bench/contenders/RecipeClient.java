package io.corral.cluster.bench.contenders;

import static io.vertx.core.Future.succeededFuture;
import static io.vertx.redis.client.Request.cmd;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.Json;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a team would write by hand: Caffeine, which also joins a node's callers, JSON in Redis on
 * one pipelined connection, a {@code SET NX} lock with polling, and pub/sub for invalidations.
 *
 * <p>The lock lasts 2 s, and is polled every 50 ms.
 */
final class RecipeClient implements Client {
  private static final String CHANNEL = "invalidations";
  private static final long LOCK_MILLIS = 2000;
  private static final long POLL_MILLIS = 50;
  private static final long RECONNECT_MILLIS = 100;

  private final Vertx vertx = Vertx.vertx();
  private final EventLoops loops = new EventLoops(vertx);
  private final Map<String, Items> caches = new ConcurrentHashMap<>();
  private final Redis client;
  private volatile RedisConnection redis;

  RecipeClient(JvmAddresses place) {
    client = Redis.createClient(vertx, place.redis());
    redis = Wait.result(connect());
    Wait.result(subscribe());
  }

  @Override
  public Cache open(String name, boolean cramped, TimedOrigin origin) {
    return caches.computeIfAbsent(name, same -> new Items(name, cramped, origin));
  }

  @Override
  public void start(int eventLoop, Runnable caller) {
    loops.run(eventLoop, caller);
  }

  private Future<RedisConnection> connect() {
    return connection()
        .onSuccess(made -> made.endHandler(lost -> connect().onSuccess(next -> redis = next)));
  }

  private Future<Response> subscribe() {
    return connection()
        .compose(
            made ->
                made.handler(this::hear)
                    .endHandler(lost -> subscribe())
                    .send(cmd(Command.SUBSCRIBE).arg(CHANNEL)));
  }

  private Future<RedisConnection> connection() {
    return client
        .connect()
        .recover(refused -> vertx.timer(RECONNECT_MILLIS).compose(due -> connection()));
  }

  private void hear(Response push) {
    if (push.get(0).toString().equals("message")) {
      String[] cacheAndKey = push.get(2).toString().split(":", 2);
      Items items = caches.get(cacheAndKey[0]);
      if (items != null) {
        items.local.synchronous().invalidate(cacheAndKey[1]);
      }
    }
  }

  private Future<Response> send(Request request) {
    return redis.send(request);
  }

  private final class Items implements Cache {
    private final String prefix;
    private final TimedOrigin origin;
    private final AsyncLoadingCache<String, Object> local;

    Items(String name, boolean cramped, TimedOrigin origin) {
      this.prefix = name + ":";
      this.origin = origin;
      this.local =
          Caffeine.newBuilder()
              .expireAfterWrite(TTL)
              .maximumSize(cramped ? origin.shape().cramped() : ROOMY)
              .executor(Runnable::run)
              .buildAsync((key, executor) -> fetch(key).toCompletionStage().toCompletableFuture());
    }

    @Override
    public void get(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
      var unused = local.get(key).whenComplete(then);
    }

    @Override
    public @Nullable Object hit(String key) {
      return local.get(key).getNow(null);
    }

    @Override
    public void invalidate(String key, BiConsumer<@Nullable Object, @Nullable Throwable> then) {
      send(cmd(Command.DEL).arg(prefix + key))
          .onSuccess(deleted -> local.synchronous().invalidate(key))
          .compose(deleted -> send(cmd(Command.PUBLISH).arg(CHANNEL).arg(prefix + key)))
          .onComplete(then::accept);
    }

    @Override
    public void discard() {
      local.synchronous().invalidateAll();
    }

    private Future<Object> fetch(String key) {
      return readOr(key, () -> lockAndLoad(key));
    }

    private Future<Object> readOr(String key, Supplier<Future<Object>> absent) {
      return send(cmd(Command.GET).arg(prefix + key))
          .compose(found -> found == null ? absent.get() : succeededFuture(decode(found)));
    }

    private Object decode(Response found) {
      Class<?> type = origin.shape().type();
      return type == String.class ? found.toString() : Json.decodeValue(found.toBuffer(), type);
    }

    private static String encode(Object value) {
      return value instanceof String text ? text : Json.encode(value);
    }

    private Future<Object> lockAndLoad(String key) {
      String lock = "lock:" + prefix + key;
      return send(cmd(Command.SET, lock, "held", "NX", "PX", LOCK_MILLIS))
          .compose(
              won ->
                  won == null
                      ? vertx.timer(POLL_MILLIS).compose(due -> fetch(key))
                      // The last holder may have stored it since the first read.
                      : readOr(key, () -> load(key))
                          .onComplete(done -> send(cmd(Command.DEL).arg(lock))));
    }

    private Future<Object> load(String key) {
      return Future.fromCompletionStage(origin.load(key), loops.first())
          .compose(
              item ->
                  send(cmd(Command.SET, prefix + key, encode(item), "PX", TTL.toMillis()))
                      .map(item));
    }
  }
}
