package io.corral.spring;

import io.corral.RedisConfig;
import java.io.FileNotFoundException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.util.ClassUtils;
import org.springframework.util.ResourceUtils;

/** {@code corral.redis}. Without a URL or endpoints, it adds to what Spring Data is told. */
record RedisProperties(
    @Nullable List<String> endpoints,
    RedisConfig.@Nullable Type type,
    @Nullable String masterName,
    @Nullable String user,
    @Nullable String password,
    @Nullable String caFile,
    @Nullable String certFile,
    @Nullable String keyFile) {

  static final RedisProperties NONE =
      new RedisProperties(null, null, null, null, null, null, null, null);

  private static final String SPRING = "spring.data.redis.";
  private static final boolean HAS_CONNECTION_DETAILS =
      ClassUtils.isPresent(
          "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails",
          RedisProperties.class.getClassLoader());

  /** Null if neither names a Redis. */
  @Nullable RedisConfig toConfig(Binder binder, BeanFactory beans) {
    List<String> urls =
        endpoints != null ? endpoints : text(binder, "corral.redis").stream().toList();
    RedisConfig config =
        urls.isEmpty() ? ofSpring(binder, beans) : new RedisConfig().setEndpoints(urls);
    if (config == null) {
      if (!equals(NONE)) {
        throw new IllegalArgumentException("endpoints is missing; give Redis's URL");
      }
      return null;
    }
    Optional.ofNullable(type).ifPresent(config::setType);
    Optional.ofNullable(masterName).ifPresent(config::setMasterName);
    Optional.ofNullable(user).ifPresent(config::setUser);
    Optional.ofNullable(password).ifPresent(config::setPassword);
    Optional.ofNullable(caFile).ifPresent(config::setCaFile);
    Optional.ofNullable(certFile).ifPresent(config::setCertFile);
    Optional.ofNullable(keyFile).ifPresent(config::setKeyFile);
    return config;
  }

  /** It has a password. */
  @Override
  public String toString() {
    return "corral.redis";
  }

  static String inUrl(String host) {
    return host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
  }

  private @Nullable RedisConfig ofSpring(Binder binder, BeanFactory beans) {
    RedisConfig ofBean = HAS_CONNECTION_DETAILS ? ServiceConnection.toConfig(beans, this) : null;
    return ofBean != null ? ofBean : ofSpringsProperties(binder);
  }

  private @Nullable RedisConfig ofSpringsProperties(Binder binder) {
    Optional<String> url = text(binder, SPRING + "url");
    Optional<String> bundle = text(binder, SPRING + "ssl.bundle");
    boolean tls = binder.bind(SPRING + "ssl.enabled", Boolean.class).orElseGet(bundle::isPresent);
    String scheme = tls ? "rediss://" : "redis://";
    String database = text(binder, SPRING + "database").map(number -> "/" + number).orElse("");
    List<String> sentinels = list(binder, "sentinel.nodes");
    List<String> shards = list(binder, "cluster.nodes");
    Optional<String> host = text(binder, SPRING + "host");
    Optional<String> port = text(binder, SPRING + "port");
    RedisConfig config = new RedisConfig();
    if (!sentinels.isEmpty()) {
      config.setType(RedisConfig.Type.SENTINEL);
      config.setEndpoints(sentinels.stream().map(node -> scheme + node + database).toList());
      text(binder, SPRING + "sentinel.master").ifPresent(config::setMasterName);
    } else if (!shards.isEmpty()) {
      config.setType(RedisConfig.Type.CLUSTER);
      config.setEndpoints(shards.stream().map(node -> scheme + node).toList());
    } else if (!list(binder, "masterreplica.nodes").isEmpty()) {
      throw new IllegalArgumentException(
          "it is missing, and " + SPRING + "masterreplica names no primary; give that one's URL");
    } else if (url.isPresent()) {
      config.setEndpoints(List.of(url.get().replaceFirst("^redis://", scheme)));
    } else if (host.isPresent() || port.isPresent() || isSet(binder, "password", "database")) {
      String at = inUrl(host.orElse("localhost"));
      config.setEndpoints(List.of(scheme + at + ":" + port.orElse("6379") + database));
    } else {
      return null;
    }
    if (url.isEmpty() || !url.get().contains("@")) {
      text(binder, SPRING + "username").ifPresent(config::setUser);
      text(binder, SPRING + "password").ifPresent(config::setPassword);
    }
    if (tls && bundle.isPresent() && caFile == null) {
      addBundle(config, binder, bundle.get());
    }
    return config;
  }

  private static void addBundle(RedisConfig config, Binder binder, String name) {
    String prefix = "spring.ssl.bundle.pem." + name + ".";
    Optional<String> trusted = text(binder, prefix + "truststore.certificate");
    Optional<String> own = text(binder, prefix + "keystore.certificate");
    if (trusted.isEmpty() && own.isEmpty()) {
      throw notInFiles();
    }
    trusted.map(RedisProperties::pathOf).ifPresent(config::setCaFile);
    own.map(RedisProperties::pathOf).ifPresent(config::setCertFile);
    text(binder, prefix + "keystore.private-key")
        .map(RedisProperties::pathOf)
        .ifPresent(config::setKeyFile);
  }

  /** The location may be the key itself, so no message shows it. */
  private static String pathOf(String location) {
    try {
      if (ResourceUtils.getFile(location).isFile()) {
        return ResourceUtils.getFile(location).getPath();
      }
    } catch (FileNotFoundException inAJar) {
      throw notInFiles();
    }
    throw notInFiles();
  }

  private static IllegalArgumentException notInFiles() {
    return new IllegalArgumentException(
        "the bundle of " + SPRING + "ssl is not made of PEM files; set corral.redis.ca-file");
  }

  private static boolean isSet(Binder binder, String... names) {
    return List.of(names).stream().anyMatch(name -> text(binder, SPRING + name).isPresent());
  }

  private static Optional<String> text(Binder binder, String name) {
    return Optional.of(
            binder
                .bind(ConfigurationPropertyName.adapt(name, '.'), Bindable.of(String.class))
                .orElseGet(() -> ""))
        .filter(value -> !value.isEmpty());
  }

  private static List<String> list(Binder binder, String name) {
    return binder.bind(SPRING + name, Bindable.listOf(String.class)).orElseGet(List::of);
  }
}
