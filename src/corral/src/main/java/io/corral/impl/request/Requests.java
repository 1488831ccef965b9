package io.corral.impl.request;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.config.UrlTemplate;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Checks the parts of a request, and refuses a bad one with a {@link CorralException}. */
public final class Requests {
  private Requests() {}

  public static String key(@Nullable String key) {
    return checked(() -> Limits.key(key));
  }

  /** Returns the keys without repeats. */
  public static List<String> keys(Collection<String> keys, int most) {
    count(keys, most);
    return keys.stream().map(Requests::key).distinct().toList();
  }

  /** Reads {@code {keys}}. */
  public static List<String> keysOf(JsonObject body) {
    List<String> keys = new ArrayList<>();
    read(body, fields -> fields.strings("keys", keys::addAll).require("keys"));
    return keys;
  }

  /** Refuses more than so many keys. */
  public static void count(Collection<String> keys, int most) {
    if (keys.size() > most) {
      throw new CorralException(
          ErrorCode.TOO_LARGE,
          "keys has " + keys.size() + " items, and the limit is " + most + "; split the call");
    }
  }

  public static String tag(@Nullable String tag) {
    return checked(() -> Limits.tag(tag));
  }

  public static String cacheName(@Nullable String name) {
    return checked(() -> Limits.name("cache name", name));
  }

  /** The URL of a key. */
  public static String url(String template, String key) {
    return checked(() -> UrlTemplate.expand(template, key));
  }

  /** Reads a body, and refuses any field that the reader has not asked for. */
  public static void read(JsonObject body, UnaryOperator<Fields> reader) {
    checked(
        () -> {
          reader.apply(Fields.of(body)).refuseOthers();
          return body;
        });
  }

  private static <T> T checked(Supplier<T> check) {
    try {
      return check.get();
    } catch (IllegalArgumentException e) {
      throw new CorralException(ErrorCode.BAD_REQUEST, Text.reason(e));
    }
  }
}
