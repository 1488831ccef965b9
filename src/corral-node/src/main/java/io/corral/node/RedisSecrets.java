package io.corral.node;

import io.corral.CorralOptions;
import io.corral.RedisConfig;
import io.corral.impl.config.Secrets;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the files that hold Redis's user and password again for each connection. */
final class RedisSecrets {
  private static final Logger LOG = System.getLogger(RedisSecrets.class.getName());
  private static final Set<String> OPTIONS = Set.of("endpoints", "user", "password");

  private final Environment environment;
  private final JsonObject written;
  private RedisConfig latest;
  private boolean moved;

  private RedisSecrets(Environment environment, JsonObject written, RedisConfig first) {
    this.environment = environment;
    this.written = written;
    this.latest = first;
  }

  /**
   * Gives {@code config} suppliers, if its user or password may come from a file.
   *
   * @param redis the option as the node's file has it, with its references
   */
  static void follow(Object redis, Environment environment, RedisConfig config) {
    Object signIn = redis;
    if (redis instanceof JsonObject section) {
      JsonObject part = section.copy();
      part.fieldNames().retainAll(OPTIONS);
      signIn = part;
    }
    JsonObject written = JsonObject.of("redis", signIn);
    if (config.getPassword() != null && written.encode().contains("${file:")) {
      RedisSecrets secrets = new RedisSecrets(environment, written, new RedisConfig(config));
      config.setUserSupplier(secrets::user).setPasswordSupplier(secrets::password);
    }
  }

  private @Nullable String user() {
    return read().getUser();
  }

  private String password() {
    String password = read().getPassword();
    if (password == null) {
      throw new Secrets.Unavailable("the URL in redis no longer has a password");
    }
    return password;
  }

  private RedisConfig read() {
    try {
      return adopt(
          Objects.requireNonNull(new CorralOptions(environment.expand(written)).getRedis()));
    } catch (IllegalArgumentException e) {
      throw new Secrets.Unavailable(Text.reason(e));
    }
  }

  /** A password that is meant for another server is not sent to this one. */
  private synchronized RedisConfig adopt(RedisConfig read) {
    boolean elsewhere = !Set.copyOf(read.getEndpoints()).equals(Set.copyOf(latest.getEndpoints()));
    if (!elsewhere) {
      latest = read;
    } else if (!moved) {
      LOG.log(
          Level.WARNING,
          "A file now gives another address for Redis. Until it is restarted, this node keeps the"
              + " address and the password that it had");
    }
    moved = elsewhere;
    return latest;
  }
}
