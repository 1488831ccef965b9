package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Route;
import io.corral.impl.coherence.Settings;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The primary that the Sentinels name. A deposed one goes on taking writes until they can reach it,
 * which may be never. So Redis counts as down unless a majority of them has named this primary
 * lately: within less time than a new epoch stays closed.
 */
final class Sentinels implements Topology {
  private static final long INTERVAL = MILLISECONDS.toNanos(250);

  private final Dialer dialer;
  private final String masterName;
  private final Overlap overlap;
  private final RedisUrl model;
  private final List<Sentinel> sentinels;
  private @Nullable Standalone primary;
  private long term;
  private long trustedUntil;
  private boolean closed;

  Sentinels(Dialer dialer, Overlap overlap) {
    this.dialer = dialer;
    this.masterName = requireNonNull(dialer.config().getMasterName());
    this.overlap = overlap;
    this.model = dialer.endpoints().get(0);
    this.sentinels = dialer.endpoints().stream().map(Sentinel::new).toList();
    sentinels.forEach(Sentinel::ask);
  }

  @Override
  public Future<Response> send(Lane lane, String key, Request request) {
    Standalone trusted = trusted();
    return trusted == null ? failedFuture(whyDown()) : trusted.send(lane, key, request);
  }

  @Override
  public Future<Server> primaryOf(String key) {
    Standalone trusted = trusted();
    return trusted == null ? failedFuture(whyDown()) : trusted.primaryOf(key);
  }

  @Override
  public Future<Overlap> failoverOverlap() {
    return succeededFuture(overlap);
  }

  @Override
  public long term() {
    return term;
  }

  @Override
  public void close() {
    closed = true;
    sentinels.forEach(Sentinel::close);
    if (primary != null) {
      primary.close();
    }
  }

  private @Nullable Standalone trusted() {
    return dialer.loop().now() < trustedUntil ? primary : null;
  }

  /** Of all the Sentinels, which may be more than were listed. */
  private int majority() {
    return sentinels.stream()
                .mapToInt(one -> one.colleagues + 1)
                .reduce(sentinels.size(), Math::max)
            / 2
        + 1;
  }

  private void count(RedisUrl candidate, long configEpoch) {
    List<Long> votes =
        sentinels.stream()
            .filter(
                sentinel -> candidate.equals(sentinel.named) && sentinel.configEpoch == configEpoch)
            .map(sentinel -> sentinel.namedAt)
            .sorted(Comparator.reverseOrder())
            .toList();
    if (votes.size() < majority()) {
      return;
    }
    term = configEpoch;
    trustedUntil =
        votes.get(majority() - 1) + Math.min(overlap.longest() / 3, Route.TRUST - Settings.MARGIN);
    Standalone old = primary;
    if (old == null || !old.url().equals(candidate)) {
      primary = new Standalone(dialer, candidate, overlap);
      if (old != null) {
        old.close();
      }
    }
  }

  private Throwable whyDown() {
    if (sentinels.size() < majority()) {
      return new Log.Refusal(
          "redis.endpoints lists "
              + sentinels.size()
              + " of the Sentinels, and Corral needs the word of "
              + majority()
              + "; list them all");
    }
    List<Throwable> failures =
        sentinels.stream().map(one -> one.failure).filter(Objects::nonNull).toList();
    List<Throwable> refusals = failures.stream().filter(Log.Refusal.class::isInstance).toList();
    if (sentinels.size() - refusals.size() < majority()) {
      return refusals.get(0);
    }
    return new IOException(
        "no majority of the Sentinels has lately named one primary"
            + (failures.isEmpty() ? "" : "; " + Text.reason(failures.get(0))));
  }

  private final class Sentinel {
    final Server server;
    @Nullable RedisUrl named;

    /** When the question was sent: the answer may have waited out a pause. */
    long namedAt;

    long configEpoch;
    int colleagues;
    @Nullable Throwable failure;
    Loop.Timer timer = Loop.Timer.NONE;

    Sentinel(RedisUrl url) {
      this.server = new Server(dialer, url.withDatabase(0));
    }

    void ask() {
      long askedAt = dialer.loop().now();
      Future<Response> state = send("MASTER");
      // Unlike the address in the state, this one changes as soon as a replica is promoted.
      Future<Response> address = send("GET-MASTER-ADDR-BY-NAME");
      state
          .compose(known -> address.map(hostAndPort -> note(known, hostAndPort, askedAt)))
          .onComplete(
              (candidate, trouble) -> {
                failure = trouble;
                if (!closed) {
                  timer = dialer.loop().schedule(INTERVAL, this::ask);
                  if (trouble == null) {
                    count(candidate, configEpoch);
                  }
                }
              });
    }

    RedisUrl note(Response state, Response address, long askedAt) {
      colleagues = state.get("num-other-sentinels").toInteger();
      configEpoch = state.get("config-epoch").toLong();
      named = model.at(address.get(0).toString(), address.get(1).toInteger());
      namedAt = askedAt;
      return named;
    }

    Future<Response> send(String question) {
      return server.send(
          Lane.SENTINEL, Request.cmd(Command.SENTINEL).arg(question).arg(masterName));
    }

    void close() {
      timer.cancel();
      server.close();
    }
  }
}
