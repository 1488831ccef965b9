package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Settings;
import io.corral.testing.Await;
import io.corral.testing.RedisServer;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.impl.RequestImpl;
import java.util.List;

/**
 * The real scripts in a real Redis, through {@link RedisLog}. Their text is unchanged, but runs
 * after a line that answers {@code TIME} with the test's clock.
 */
final class LuaLog extends LogUnderTest {
  private static final String CLOCK =
      "local real = redis; local redis = setmetatable({call = function(command, ...)"
          + " if command == 'TIME' then return {'%d', '%d'} end return real.call(command, ...) end}, {__index = real}) ";

  private final RedisServer server;
  private final Redis client;

  LuaLog(RedisServer server, Redis client) {
    this.server = server;
    this.client = client;
    flush();
  }

  @Override
  Log.Synced sync(Settings settings, long overlap, Log.Sync sync) {
    return Await.result(log(settings, overlap).sync(sync));
  }

  @Override
  Log.Appended append(Settings settings, long overlap, long[] scopes) {
    return Await.result(log(settings, overlap).append(scopes));
  }

  @Override
  void leave(Settings settings, long overlap, long node) {
    Await.result(log(settings, overlap).leave(node));
  }

  @Override
  void flush() {
    server.call("FLUSHALL");
  }

  @Override
  void changeIdentity() {
    // A primary takes a new id when it is promoted. Its own primary never answers: it is itself.
    server.call("REPLICAOF", "127.0.0.1", server.port());
    server.call("REPLICAOF", "NO", "ONE");
  }

  private Log log(Settings settings, long overlap) {
    return new RedisLog(
        new Topology() {
          @Override
          public Future<Response> send(Lane lane, String key, Request request) {
            if (request.command().equals(Command.EVALSHA)) {
              return failedFuture("NOSCRIPT so that the text is sent");
            }
            List<byte[]> arguments = ((RequestImpl) request).getArgs();
            long micros = NANOSECONDS.toMicros(now);
            Request timed =
                Request.cmd(Command.EVAL)
                    .arg(
                        CLOCK.formatted(micros / 1_000_000, micros % 1_000_000)
                            + new String(arguments.get(0), UTF_8));
            arguments.subList(1, arguments.size()).forEach(timed::arg);
            return client
                .send(timed)
                .recover(failure -> failedFuture(new IllegalStateException(failure.getMessage())));
          }

          @Override
          public Future<Long> failoverOverlap() {
            return succeededFuture(overlap);
          }

          @Override
          public void close() {}
        },
        "shop",
        settings);
  }
}
