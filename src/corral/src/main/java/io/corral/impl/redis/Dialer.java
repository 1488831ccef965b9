package io.corral.impl.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.RedisConfig;
import io.corral.impl.config.Hosts;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.time.Loop;
import io.corral.impl.tls.HostCheck;
import io.corral.impl.vertx.Internals;
import io.netty.util.NetUtil;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.RedisStandaloneConnectOptions;
import java.util.List;
import java.util.stream.Stream;

/** What every link of a node needs: how to sign in, the loop, and where to count. */
public record Dialer(
    Vertx vertx, Loop loop, RedisConfig config, RedisCounts counts, SignIn signIn) {

  public Dialer(Vertx vertx, Loop loop, RedisConfig config, RedisCounts counts) {
    this(vertx, loop, config, counts, new SignIn(loop, config));
  }

  List<RedisUrl> endpoints() {
    return config.getEndpoints().stream().map(url -> RedisUrl.parse("redis", url)).toList();
  }

  /** A client for one connection. Closing the client is the only way to close its socket. */
  Redis client(RedisUrl url, Lane lane, int window) {
    RedisOptions options =
        // By JSON, since Vert.x 5.0 has no such option, and sends no CLIENT SETINFO either.
        new RedisOptions(JsonObject.of("clientId", false))
            // Without HELLO, the client signs in only when asked to. Sentinels often have no users.
            .setProtocolNegotiation(lane != Lane.SENTINEL)
            // Vert.x keeps meters for each name, and by default makes up a new one each time.
            .setPoolName("corral")
            .setMaxPoolSize(1)
            .setMaxWaitingHandlers(window)
            .setPoolCleanerInterval(-1)
            .setTracingPolicy(TracingPolicy.IGNORE);
    NetClientOptions net = options.getNetClientOptions();
    net.setSsl(url.tls());
    net.setConnectTimeout((int) NANOSECONDS.toMillis(lane.patience()));
    checkCertificate(net, url);
    if (config.getCertFile() != null) {
      net.setKeyCertOptions(
          new PemKeyCertOptions()
              .setCertPath(config.getCertFile())
              .setKeyPath(config.getKeyFile()));
    }
    Future<RedisStandaloneConnectOptions> target =
        signIn
            .credentials()
            .map(
                credentials ->
                    new RedisStandaloneConnectOptions(options)
                        .setUser(credentials.user())
                        .setPassword(credentials.password()))
            .compose(signed -> dialable(url).map(at -> signed.setConnectionString(at.toString())));
    return Redis.createStandaloneClient(vertx, options, () -> target);
  }

  /**
   * Providers announce addresses, and certify only the name that they give to users. A server that
   * proves to be an endpoint is as trusted as the one that announced it.
   */
  private void checkCertificate(NetClientOptions net, RedisUrl url) {
    String caFile = config.getCaFile();
    TrustOptions authorities = caFile == null ? null : new PemTrustOptions().addCertPath(caFile);
    List<RedisUrl> endpoints = endpoints();
    boolean announcedAddress =
        NetUtil.createInetAddressFromIpAddressString(url.host()) != null
            && endpoints.stream()
                .noneMatch(given -> given.host().equals(url.host()) && given.port() == url.port());
    if (announcedAddress) {
      List<String> hosts =
          Stream.concat(Stream.of(url), endpoints.stream()).map(RedisUrl::host).distinct().toList();
      net.setHostnameVerificationAlgorithm("")
          .setTrustOptions(HostCheck.forAnyOf(authorities, hosts));
    } else {
      net.setHostnameVerificationAlgorithm("HTTPS")
          .setTrustOptions(HostCheck.around(authorities, url.host()));
    }
  }

  /**
   * The client takes only a URI. A name that fits in none is looked up for it, in the same way, and
   * anew for each connection.
   */
  private Future<RedisUrl> dialable(RedisUrl url) {
    return Hosts.fitsInUri(url.host())
        ? Future.succeededFuture(url)
        : Internals.resolve(vertx, url.host())
            .map(address -> url.at(NetUtil.toAddressString(address), url.port()));
  }
}
