package io.corral.impl.redis;

import static java.util.Map.entry;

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
    /** Also {@code SPUBLISH}. */
    PUBLISH,
    /** Questions about Sentinels and slots. */
    OTHER
  }

  private static final Map<Command, Sent> BY_COMMAND =
      Map.ofEntries(
          entry(Command.MGET, Sent.MGET),
          entry(Command.SET, Sent.SET),
          entry(Command.UNLINK, Sent.UNLINK),
          entry(Command.EVALSHA, Sent.EVALSHA),
          entry(Command.EVAL, Sent.EVAL),
          entry(Command.WAIT, Sent.WAIT),
          entry(Command.PUBLISH, Sent.PUBLISH),
          entry(Command.SPUBLISH, Sent.PUBLISH),
          entry(Command.PING, Sent.PING));

  public RedisCounts() {
    this(new Counters<>(RedisEvent.class), new Counters<>(Sent.class));
  }

  void onSent(Request request) {
    commands.increment(BY_COMMAND.getOrDefault(request.command(), Sent.OTHER));
  }
}
