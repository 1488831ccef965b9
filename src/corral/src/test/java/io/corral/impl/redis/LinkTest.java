package io.corral.impl.redis;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.RedisConfig;
import io.corral.impl.time.Loop;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import io.corral.testing.Await;
import io.corral.testing.RedisServer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class LinkTest {
  @Test
  void everyCommandOfALongQueueEndsWhenTheServerDies(Vertx vertx) {
    try (RedisServer server = new RedisServer()) {
      Context context = vertx.getOrCreateContext();
      // Its timers never fire, so nothing but the closed connection can end the commands.
      Loop timeless = new SimLoop(new World(1), 1);
      Dialer dialer = new Dialer(vertx, timeless, new RedisConfig(server.url()), new RedisCounts());
      Link link = new Link(dialer, dialer.endpoints().get(0), Lane.ENTRIES, Link.Check.NONE);
      IntFunction<List<Future<Response>>> ping =
          count -> {
            Promise<List<Future<Response>>> sent = Promise.promise();
            context.runOnContext(
                run ->
                    sent.complete(
                        Stream.generate(() -> link.send(Request.cmd(Command.PING)))
                            .limit(count)
                            .toList()));
            return result(sent.future());
          };
      Await.results(ping.apply(1));
      server.freeze();
      List<Future<Response>> queued = ping.apply(50_000);

      server.kill();

      Await.until(
          () -> assertThat(queued.stream().filter(Future::failed).count()).isEqualTo(50_000));
    }
  }
}
