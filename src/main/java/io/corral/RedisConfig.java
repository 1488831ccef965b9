package io.corral;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Secrets;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where Redis is, and how to sign in. */
public final class RedisConfig {
  private List<RedisUrl> endpoints = List.of();
  private @Nullable String user;
  private @Nullable String password;

  /** No endpoint yet. */
  public RedisConfig() {}

  /** One server, as {@code redis://[[user]:password@]host[:port][/database]}. */
  public RedisConfig(String url) {
    use(List.of(RedisUrl.parse("redis", url)));
  }

  /** A copy. */
  public RedisConfig(RedisConfig other) {
    endpoints = other.endpoints;
    user = other.user;
    password = other.password;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public RedisConfig(JsonObject json) {
    Fields.of(json)
        .strings("endpoints", this::setEndpoints)
        .string("user", this::setUser)
        .secret("password", this::setPassword)
        .choice("type", Type.class, type -> {})
        .refuseOthers();
  }

  /** How Redis is deployed. */
  public enum Type {
    /** One primary at a fixed address. */
    STANDALONE
  }

  /** The server's URL. A user and password in it are taken out, and set as if by their setters. */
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
    return endpoints.stream().map(RedisUrl::toString).toList();
  }

  /** The ACL user. Without one, Redis's default user signs in. */
  public RedisConfig setUser(String user) {
    this.user = Limits.notBlank("user", user);
    return this;
  }

  public @Nullable String getUser() {
    return user;
  }

  /** The password, as it is: nothing in it needs escaping. */
  public RedisConfig setPassword(String password) {
    this.password = Limits.notBlank("password", password);
    return this;
  }

  public @Nullable String getPassword() {
    return password;
  }

  void check() {
    if (endpoints.size() != 1) {
      throw new IllegalArgumentException(
          "endpoints has " + endpoints.size() + " URLs; a standalone Redis has one");
    }
    if (user != null && password == null) {
      throw new IllegalArgumentException("password is missing; a user needs one to sign in");
    }
  }

  /** These options, with the password masked. */
  public JsonObject toJson() {
    JsonObject json = JsonObject.of("endpoints", new JsonArray(getEndpoints()));
    if (user != null) {
      json.put("user", user);
    }
    return password == null ? json : json.put("password", Secrets.MASK);
  }
}
