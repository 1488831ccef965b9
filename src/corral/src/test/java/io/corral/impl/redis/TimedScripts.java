package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.coherence.Overlap;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Runs the real scripts in a real Redis. Their text is unchanged, but follows some lines that give
 * {@code TIME} and {@code XADD} the test's clock.
 */
record TimedScripts(Redis client, LongSupplier clock, Overlap overlap) implements Topology {
  private static final String CLOCK =
      """
      local real, micros = redis, %d
      local redis = setmetatable({call = function(command, key, id, ...)
        if command == 'TIME' then return {math.floor(micros / 1e6), micros %% 1e6} end
        if command == 'XADD' then return real.call(command, key, string.format('%%d-*', micros / 1e3), ...) end
        return real.call(command, unpack({key, id, ...}))
      end}, {__index = real})
      """;

  TimedScripts(Redis client, LongSupplier clock, long overlap) {
    this(client, clock, Overlap.of(overlap));
  }

  @Override
  public Future<Response> send(Lane lane, String key, Request request) {
    if (request.command().equals(Command.EVALSHA)) {
      return failedFuture("NOSCRIPT so that the text is sent");
    }
    List<byte[]> arguments = ((io.vertx.redis.client.impl.RequestImpl) request).getArgs();
    String script =
        CLOCK.formatted(NANOSECONDS.toMicros(clock.getAsLong()))
            + new String(arguments.get(0), UTF_8);
    Request timed = Request.cmd(Command.EVAL).arg(script);
    arguments.subList(1, arguments.size()).forEach(timed::arg);
    return client
        .send(timed)
        .recover(failure -> failedFuture(new IllegalStateException(failure.getMessage())));
  }

  @Override
  public Future<Server> primaryOf(String key) {
    throw new UnsupportedOperationException("it only runs scripts");
  }

  @Override
  public Future<Overlap> failoverOverlap() {
    return succeededFuture(overlap);
  }

  @Override
  public void close() {}
}
