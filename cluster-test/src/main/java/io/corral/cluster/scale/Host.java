package io.corral.cluster.scale;

import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCluster;
import io.corral.CorralOptions;
import io.corral.cluster.process.Ports;
import io.corral.cluster.process.Processes;
import io.corral.cluster.process.RedisServer;
import io.corral.cluster.process.Wait;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Context;
import io.vertx.core.Vertx;

/** A clustered Vert.x of one member in this JVM, and a Redis, on which nodes run one at a time. */
record Host(Vertx vertx, Context context, RedisServer redis) implements AutoCloseable {

  /** A node with metrics on. */
  record Node(Corral corral, MeterRegistry meters) implements AutoCloseable {
    double gauge(String name) {
      return meters.get(name).gauge().value();
    }

    /** The reads that a source has answered, over all caches. */
    long gets(String source) {
      return (long)
          meters.get("corral.gets").tag("source", source).functionCounters().stream()
              .mapToDouble(FunctionCounter::count)
              .sum();
    }

    @Override
    public void close() {
      Wait.result(corral.close());
    }
  }

  static Host start(Processes processes) {
    String name = processes.directory().getFileName().toString();
    Vertx vertx =
        Wait.result(CorralCluster.join(new ClusterOptions().setName(name).setPort(Ports.free())));
    return new Host(vertx, vertx.getOrCreateContext(), RedisServer.start(processes));
  }

  /** Starts a node with empty local tiers. What earlier ones left in Redis is still valid. */
  Node open() {
    MeterRegistry meters = new SimpleMeterRegistry();
    CorralOptions options =
        new CorralOptions().setNamespace("bench").setRedis(redis.url()).setMeterRegistry(meters);
    return new Node(Wait.result(Corral.create(vertx, options)), meters);
  }

  @Override
  public void close() {
    Wait.result(vertx.close());
  }
}
