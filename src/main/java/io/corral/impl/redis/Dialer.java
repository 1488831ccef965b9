package io.corral.impl.redis;

import io.corral.RedisConfig;
import io.corral.impl.cache.Counters;
import io.corral.impl.coherence.Loop;
import io.corral.impl.config.RedisUrl;
import io.vertx.core.Vertx;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisOptions;

/** What every link of a node needs: how to sign in, the loop, and where to count. */
record Dialer(Vertx vertx, Loop loop, RedisConfig config, Counters<RedisEvent> counters) {

  /** A client for one connection. Closing the client is the only way to close its socket. */
  Redis client(RedisUrl url, int window) {
    RedisOptions options =
        new RedisOptions()
            .setConnectionString(url.toString())
            .setUser(config.getUser())
            .setPassword(config.getPassword())
            .setMaxPoolSize(1)
            .setMaxWaitingHandlers(window)
            .setPoolCleanerInterval(-1)
            .setTracingPolicy(TracingPolicy.IGNORE);
    options.getNetClientOptions().setSsl(url.tls()).setHostnameVerificationAlgorithm("HTTPS");
    return Redis.createClient(vertx, options);
  }
}
