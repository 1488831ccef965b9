package io.corral.impl.redis;

import io.corral.impl.event.Counters;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.Map;

/** What a node counts about Redis. */
public record RedisCounts(Counters<RedisEvent> events, Counters<Sent> commands) {
  /** The commands, by Redis's names. */
  public enum Sent {
    MGET,
    SET,
    UNLINK,
    EVALSHA,
    EVAL,
    WAIT,
    PING,
    /** Questions about Sentinels and slots. */
    OTHER
  }

  private static final Map<Command, Sent> BY_COMMAND =
      Map.of(
          Command.MGET,
          Sent.MGET,
          Command.SET,
          Sent.SET,
          Command.UNLINK,
          Sent.UNLINK,
          Command.EVALSHA,
          Sent.EVALSHA,
          Command.EVAL,
          Sent.EVAL,
          Command.WAIT,
          Sent.WAIT,
          Command.PING,
          Sent.PING);

  public RedisCounts() {
    this(new Counters<>(RedisEvent.class), new Counters<>(Sent.class));
  }

  void onSent(Request request) {
    commands.increment(BY_COMMAND.getOrDefault(request.command(), Sent.OTHER));
  }
}
