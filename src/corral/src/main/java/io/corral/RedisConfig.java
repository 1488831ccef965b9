package io.corral;

import static io.corral.impl.config.Limits.refuseIf;
import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Secrets;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where Redis is, how it is deployed, and how to sign in. */
public final class RedisConfig {
  private List<RedisUrl> endpoints = List.of();
  private Type type = Type.STANDALONE;
  private @Nullable String masterName;
  private @Nullable String user;
  private @Nullable String password;
  private @Nullable Supplier<? extends @Nullable String> userSupplier;
  private @Nullable Supplier<String> passwordSupplier;
  private @Nullable String caFile;
  private @Nullable String certFile;
  private @Nullable String keyFile;

  /** How Redis is deployed. */
  public enum Type {
    /** One primary at one address. */
    STANDALONE,
    /** A primary that Sentinels watch. The endpoints are all the Sentinels. */
    SENTINEL,
    /** Redis Cluster. The endpoints are any of its servers. */
    CLUSTER
  }

  /** No endpoint yet. */
  public RedisConfig() {}

  /** One server, as {@code redis://[[user]:password@]host[:port][/database]}. */
  public RedisConfig(String url) {
    use(List.of(RedisUrl.parse("redis", url)));
  }

  /** A copy. */
  public RedisConfig(RedisConfig other) {
    endpoints = other.endpoints;
    type = other.type;
    masterName = other.masterName;
    user = other.user;
    password = other.password;
    userSupplier = other.userSupplier;
    passwordSupplier = other.passwordSupplier;
    caFile = other.caFile;
    certFile = other.certFile;
    keyFile = other.keyFile;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public RedisConfig(JsonObject json) {
    Fields.of(json)
        .strings("endpoints", this::setEndpoints)
        .choice("type", Type.class, this::setType)
        .string("masterName", this::setMasterName)
        .string("user", this::setUser)
        .secret("password", this::setPassword)
        .string("caFile", this::setCaFile)
        .string("certFile", this::setCertFile)
        .string("keyFile", this::setKeyFile)
        .refuseOthers();
  }

  /**
   * The URLs; {@code rediss://} means TLS. A user and password in them are taken out, and set as if
   * by their setters. Servers that are found through them are reached in the way of the first.
   */
  public RedisConfig setEndpoints(List<String> urls) {
    use(urls.stream().map(url -> RedisUrl.parse("endpoints", url)).toList());
    return this;
  }

  private void use(List<RedisUrl> urls) {
    endpoints = urls;
    for (RedisUrl url : urls) {
      user = url.user() != null ? url.user() : user;
      password = url.password() != null ? url.password() : password;
    }
  }

  /** The URLs, without user or password. */
  public List<String> getEndpoints() {
    return endpoints.stream().map(RedisUrl::toString).distinct().toList();
  }

  /** The default is standalone. */
  public RedisConfig setType(Type type) {
    this.type = requireNonNull(type, "type");
    return this;
  }

  public Type getType() {
    return type;
  }

  /** The name under which the Sentinels watch the primary. */
  public RedisConfig setMasterName(String masterName) {
    this.masterName = Limits.notBlank("masterName", masterName);
    return this;
  }

  public @Nullable String getMasterName() {
    return masterName;
  }

  /** The ACL user. Without one, Redis's default user signs in. */
  public RedisConfig setUser(String user) {
    this.user = Limits.notBlank("user", user);
    return this;
  }

  public @Nullable String getUser() {
    return user;
  }

  /**
   * Gives the ACL user for each new connection, in place of {@link #setUser}, where it changes with
   * the password. It is called just before the {@linkplain #setPasswordSupplier password's
   * supplier}, under the same rules. If it returns null, Redis's default user signs in.
   */
  public RedisConfig setUserSupplier(Supplier<? extends @Nullable String> supplier) {
    this.userSupplier = requireNonNull(supplier, "userSupplier");
    return this;
  }

  public @Nullable Supplier<? extends @Nullable String> getUserSupplier() {
    return userSupplier;
  }

  /** The password, as it is: nothing in it needs escaping. Sentinels get it only if they ask. */
  public RedisConfig setPassword(String password) {
    this.password = Limits.notBlank("password", password);
    return this;
  }

  public @Nullable String getPassword() {
    return password;
  }

  /**
   * Gives the password for each new connection, for one that is rotated or a provider's short-lived
   * token. It takes the place of any from {@link #setPassword} or a URL.
   *
   * <p>A node opens a connection about once a second, so the supplier should keep its token until
   * that is about to expire. It is called on a thread of its own and may block, also in {@code
   * Future.await()}.
   *
   * <p>If it throws, returns nothing or takes over 2 s, that connection fails, and the next one
   * asks again. A slow call goes on for up to 30 s before it is interrupted, and its answer is
   * still used. So up to four calls may run at once. Of an exception, only the class is logged,
   * since its message may hold a secret.
   *
   * <p>Verticles that share a node use the supplier of the one that started it.
   */
  public RedisConfig setPasswordSupplier(Supplier<String> supplier) {
    this.passwordSupplier = requireNonNull(supplier, "passwordSupplier");
    return this;
  }

  public @Nullable Supplier<String> getPasswordSupplier() {
    return passwordSupplier;
  }

  /** A PEM file of the authorities to trust for TLS, instead of the JVM's. */
  public RedisConfig setCaFile(String caFile) {
    this.caFile = Limits.path("caFile", caFile);
    return this;
  }

  public @Nullable String getCaFile() {
    return caFile;
  }

  /** A PEM file of this node's certificate, for a Redis that asks for one. */
  public RedisConfig setCertFile(String certFile) {
    this.certFile = Limits.path("certFile", certFile);
    return this;
  }

  public @Nullable String getCertFile() {
    return certFile;
  }

  /** A PEM file of the private key that goes with {@link #setCertFile}. */
  public RedisConfig setKeyFile(String keyFile) {
    this.keyFile = Limits.path("keyFile", keyFile);
    return this;
  }

  public @Nullable String getKeyFile() {
    return keyFile;
  }

  void check() {
    refuseIf(
        endpoints.isEmpty(), "endpoints is missing; list the URLs, such as redis://127.0.0.1:6379");
    refuseIf(
        type == Type.STANDALONE && endpoints.size() > 1,
        "endpoints has "
            + endpoints.size()
            + " URLs; a standalone Redis has one, or else set type");
    refuseIf(
        type == Type.SENTINEL && masterName == null,
        "masterName is missing; type sentinel needs it");
    refuseIf(
        type != Type.SENTINEL && masterName != null,
        "masterName is set; it goes with type sentinel");
    refuseIf(
        type == Type.CLUSTER && endpoints.stream().anyMatch(url -> url.database() != 0),
        "endpoints names a database; Redis Cluster has only database 0");
    refuseIf(
        (user != null || userSupplier != null) && !hasPassword(),
        "password is missing; a user needs one to sign in");
    refuseIf((certFile == null) != (keyFile == null), "certFile and keyFile go together; set both");
    boolean tls = caFile != null || certFile != null || endpoints.stream().anyMatch(RedisUrl::tls);
    refuseIf(
        tls && !endpoints.stream().allMatch(RedisUrl::tls),
        "endpoints has a URL without TLS, though other options use it; write rediss://");
  }

  private boolean hasPassword() {
    return password != null || passwordSupplier != null;
  }

  /** These options, with the password masked, and a user that a supplier gives. */
  public JsonObject toJson() {
    JsonObject json =
        new JsonObject()
            .put("endpoints", new JsonArray(getEndpoints()))
            .put("type", Fields.spelling(type))
            .put("masterName", masterName)
            .put("user", userSupplier == null ? user : Secrets.MASK)
            .put("password", hasPassword() ? Secrets.MASK : null)
            .put("caFile", caFile)
            .put("certFile", certFile)
            .put("keyFile", keyFile);
    json.getMap().values().removeIf(Objects::isNull);
    return json;
  }
}
