package io.corral.spring;

import io.corral.RedisConfig;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails.Node;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.StringUtils;

/**
 * The Redis that a bean names in place of {@code spring.data.redis}, as with Testcontainers and
 * Docker Compose. Loaded only with Boot's Redis module.
 */
final class ServiceConnection {
  private ServiceConnection() {}

  /** Null if there is no such bean. */
  static @Nullable RedisConfig toConfig(BeanFactory beans, RedisProperties own) {
    var details = beans.getBeanProvider(DataRedisConnectionDetails.class).getIfAvailable();
    if (details == null || repeatsTheProperties(details)) {
      return null;
    }
    SslBundle bundle = details.getSslBundle();
    if (bundle != null) {
      requireFilesFor(bundle, own);
    }
    RedisConfig config = serversOf(details, bundle != null ? "rediss://" : "redis://");
    Optional.ofNullable(details.getUsername())
        .filter(StringUtils::hasText)
        .ifPresent(config::setUser);
    Optional.ofNullable(details.getPassword())
        .filter(StringUtils::hasText)
        .ifPresent(config::setPassword);
    return config;
  }

  /** Boot's own bean does, and names localhost even if none is set. Its class is not public. */
  private static boolean repeatsTheProperties(DataRedisConnectionDetails details) {
    return details
        .getClass()
        .getPackageName()
        .equals(DataRedisConnectionDetails.class.getPackageName());
  }

  private static RedisConfig serversOf(DataRedisConnectionDetails details, String scheme) {
    var sentinel = details.getSentinel();
    if (sentinel != null) {
      return at(scheme, sentinel.getNodes(), sentinel.getDatabase())
          .setType(RedisConfig.Type.SENTINEL)
          .setMasterName(sentinel.getMaster());
    }
    var cluster = details.getCluster();
    if (cluster != null) {
      return at(scheme, cluster.getNodes(), 0).setType(RedisConfig.Type.CLUSTER);
    }
    var one = details.getStandalone();
    if (one == null || details.getMasterReplica() != null) {
      throw new IllegalArgumentException(
          "it is missing, and the DataRedisConnectionDetails bean names no primary; give that one's URL");
    }
    return at(scheme, List.of(new Node(one.getHost(), one.getPort())), one.getDatabase());
  }

  private static RedisConfig at(String scheme, List<Node> nodes, int database) {
    String path = database == 0 ? "" : "/" + database;
    return new RedisConfig()
        .setEndpoints(
            nodes.stream()
                .map(node -> scheme + RedisProperties.inUrl(node.host()) + ":" + node.port() + path)
                .toList());
  }

  /** A bundle does not say which files it was read from. */
  private static void requireFilesFor(SslBundle bundle, RedisProperties own) {
    if (bundle.getStores().getTrustStore() != null && own.caFile() == null) {
      throw new IllegalArgumentException(
          "the DataRedisConnectionDetails bean has a trust store; set corral.redis.ca-file");
    }
    if (bundle.getStores().getKeyStore() != null && own.certFile() == null) {
      throw new IllegalArgumentException(
          "the DataRedisConnectionDetails bean has a key store; set corral.redis.cert-file and key-file");
    }
  }
}
