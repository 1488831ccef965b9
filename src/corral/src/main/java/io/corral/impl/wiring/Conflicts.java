package io.corral.impl.wiring;

import io.corral.CacheOptions;
import io.corral.CorralOptions;
import io.corral.RedisConfig;
import io.corral.WriterOptions;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Refuses a second declaration in one node that differs from the first, naming the option. */
final class Conflicts {
  private Conflicts() {}

  static void check(CorralOptions first, CorralOptions second) {
    compare("", first.toJson(), second.toJson(), "caches");
    RedisConfig redis = first.getRedis();
    RedisConfig other = second.getRedis();
    if (redis != null && other != null && !samePassword(redis, other)) {
      throw differs("redis.password");
    }
    if (second.getMeterRegistry() != null
        && second.getMeterRegistry() != first.getMeterRegistry()) {
      throw differs("meterRegistry");
    }
    // Code under test may join the node that its test has started, and name no clock.
    if (second.getClock() != null && second.getClock() != first.getClock()) {
      throw differs("clock");
    }
  }

  /** Suppliers cannot be compared: each instance of a verticle makes a lambda of its own. */
  private static boolean samePassword(RedisConfig first, RedisConfig second) {
    boolean supplied = first.getPasswordSupplier() != null;
    return supplied == (second.getPasswordSupplier() != null)
        && (supplied || Objects.equals(first.getPassword(), second.getPassword()));
  }

  /** Addresses and URLs are not compared: leaving one out contradicts nothing. */
  static void check(String cache, CacheOptions first, CacheOptions second) {
    String path = "caches." + cache + ".";
    compare(path, first.toJson(), second.toJson(), "loader", "writer");
    compare(path + "writer.", writerOf(first), writerOf(second), "address", "url", "headers");
  }

  private static JsonObject writerOf(CacheOptions options) {
    return Objects.requireNonNullElseGet(options.getWriter(), WriterOptions::new).toJson();
  }

  static IllegalArgumentException differs(String option) {
    return new IllegalArgumentException(
        option + " differs from an earlier declaration in this node; make them the same");
  }

  static IllegalArgumentException differs(
      String option, @Nullable Object first, @Nullable Object second) {
    return new IllegalArgumentException(
        String.format(
            "%s is %s here and %s in an earlier declaration in this node; make them the same",
            option,
            Objects.requireNonNullElse(second, "unset"),
            Objects.requireNonNullElse(first, "unset")));
  }

  private static void compare(String path, JsonObject first, JsonObject second, String... except) {
    Set<String> names = new LinkedHashSet<>(first.fieldNames());
    names.addAll(second.fieldNames());
    List.of(except).forEach(names::remove);
    for (String name : names) {
      if (!Objects.equals(first.getValue(name), second.getValue(name))) {
        throw differs(path + name, first.getValue(name), second.getValue(name));
      }
    }
  }
}
