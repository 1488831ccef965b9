package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.config.Text;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes sure that a server's address still leads to it, by moving the syncs to a new connection.
 *
 * <p>While a password is being rotated, Redis refuses new connections and keeps the old ones. Then
 * it is proof enough that the server on the old connection has counted the refusal.
 */
final class Redial {
  private static final Logger LOG = System.getLogger(Redial.class.getName());
  private static final Pattern REFUSALS = Pattern.compile("errorstat_WRONGPASS:count=(\\d+)");

  private final Server server;
  private boolean refused;
  private boolean warned;

  Redial(Server server) {
    this.server = server;
  }

  Future<Void> run() {
    Future<Long> counted = refused ? refusals() : failedFuture("not counted");
    return counted.transform(
        any ->
            server
                .replace(Lane.SYNC)
                .onSuccess(connected -> refused = warned = false)
                .recover(failure -> excuse(failure, counted)));
  }

  private Future<Void> excuse(Throwable failure, Future<Long> before) {
    refused = RedisErrors.is(failure, "WRONGPASS");
    if (!refused || before.failed()) {
      return failedFuture(failure);
    }
    return refusals()
        .transform(
            after -> {
              if (after.failed() || after.result() <= before.result()) {
                return failedFuture(failure);
              }
              if (!warned) {
                warned = true;
                LOG.log(
                    Level.WARNING,
                    "Only the open connections to Redis work: " + Text.reason(failure));
              }
              return succeededFuture();
            });
  }

  private Future<Long> refusals() {
    return server
        .send(Lane.SYNC, Request.cmd(Command.INFO).arg("errorstats"))
        .map(
            stats -> {
              Matcher count = REFUSALS.matcher(stats.toString());
              return count.find() ? Long.parseLong(count.group(1)) : 0;
            });
  }
}
