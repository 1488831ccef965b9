package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;

import io.corral.RedisConfig;
import io.corral.impl.config.RedisUrl;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.ResponseType;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The nodes' channels, on the server that has the log. On a Cluster they are sharded if the server
 * has such channels, since it would copy a message in any other to all of its servers.
 */
final class RedisPubSub implements PubSub {
  private static final int CHANNELS = 2;

  /** Room for the commands with which the client opens a connection. */
  private static final int WINDOW = 8;

  private final Dialer dialer;
  private final Topology redis;
  private final String namespace;
  private final String prefix;
  private boolean sharded;
  private @Nullable Subscribing current;

  RedisPubSub(Dialer dialer, Topology redis, String namespace) {
    this.dialer = dialer;
    this.redis = redis;
    this.namespace = namespace;
    // The braces give it the log's slot. Unlike keys, channels are common to all databases.
    this.prefix =
        "corral:%s:{%s}:%d:"
            .formatted(namespace, RedisLog.keyOf(namespace), dialer.endpoints().get(0).database());
  }

  @Override
  public Future<Long> publish(long node, Buffer message) {
    Command command = sharded ? Command.SPUBLISH : Command.PUBLISH;
    return redis
        .send(Lane.MESSAGES, prefix, Request.cmd(command).arg(channelOf(node)).arg(message))
        .map(Response::toLong)
        .recover(failure -> failedFuture(explain(failure)));
  }

  @Override
  public Future<Void> subscribe(long node, Runnable onSubscribed, Handler<Buffer> messages) {
    unsubscribe();
    Subscribing attempt = new Subscribing(node, onSubscribed, messages);
    current = attempt;
    redis
        .primaryOf(prefix)
        .map(Server::url)
        .compose(attempt::connect)
        .onFailure(attempt.ended::tryFail);
    return attempt.ended.future();
  }

  @Override
  public void unsubscribe() {
    Redis client = current == null ? null : current.client;
    current = null;
    if (client != null) {
      client.close();
    }
  }

  private String channelOf(long node) {
    return prefix + (node == EVERYONE ? "all" : HexFormat.of().toHexDigits(node));
  }

  private Throwable explain(Throwable failure) {
    return RedisErrors.forbidsCommand(failure)
        ? new Forbidden(
            "Redis refuses pub/sub; grant +@pubsub and &corral:%s:* to its user. It said: %s"
                .formatted(namespace, RedisErrors.replyOf(failure)))
        : failure;
  }

  /** It sends no command that has a reply, since the client may take a message for that reply. */
  private final class Subscribing {
    final long node;
    final Runnable onSubscribed;
    final Handler<Buffer> messages;
    final Promise<Void> ended = Promise.promise();
    @Nullable Redis client;

    Subscribing(long node, Runnable onSubscribed, Handler<Buffer> messages) {
      this.node = node;
      this.onSubscribed = onSubscribed;
      this.messages = messages;
    }

    Future<?> connect(RedisUrl url) {
      if (current != this) {
        return failedFuture("it is no longer wanted");
      }
      client = dialer.client(url, Lane.MESSAGES, WINDOW);
      return client
          .connect()
          .onSuccess(
              connection -> {
                connection
                    .exceptionHandler(ended::tryFail)
                    .endHandler(end -> ended.tryFail("the connection closed"));
                send(url, connection, dialer.config().getType() == RedisConfig.Type.CLUSTER);
              });
    }

    void send(RedisUrl url, RedisConnection connection, boolean toShard) {
      Request request = Request.cmd(toShard ? Command.SSUBSCRIBE : Command.SUBSCRIBE);
      connection
          .handler(
              push -> {
                if (current != this || push == null) {
                  return;
                }
                if (push.type() != ResponseType.ERROR) {
                  onPush(push);
                } else if (toShard && push.toString().startsWith("ERR ")) {
                  send(url, connection, false);
                } else {
                  ended.tryFail(explain(RedisErrors.explain(url, (Throwable) push)));
                }
              })
          .send(request.arg(channelOf(node)).arg(channelOf(EVERYONE)))
          .onFailure(ended::tryFail);
    }

    /** Each is its kind, its channel, and then the message or the number of channels. */
    void onPush(Response push) {
      String kind = push.get(0).toString();
      switch (kind) {
        case "message", "smessage" -> messages.handle(push.get(2).toBuffer());
        case "subscribe", "ssubscribe" -> {
          if (push.get(2).toInteger() == CHANNELS) {
            sharded = kind.equals("ssubscribe");
            onSubscribed.run();
          }
        }
        case "unsubscribe", "sunsubscribe" -> ended.tryFail("the channel's slot has moved");
        default -> {}
      }
    }
  }
}
