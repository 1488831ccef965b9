package io.corral.impl.config;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of a JSON object, each into its setter, and refuses the rest by name.
 *
 * <p>Every error is an {@link IllegalArgumentException} whose message starts with the field's path,
 * such as {@code caches.product.ttl}. Numbers and flags may be given as text, as they are when they
 * come from the environment.
 */
public final class Fields {
  private final JsonObject json;
  private final Set<String> known = new LinkedHashSet<>();

  private Fields(JsonObject json) {
    this.json = json;
  }

  public static Fields of(JsonObject json) {
    return new Fields(json);
  }

  /** Runs a check, and puts {@code path} before the name of any field that it refuses. */
  public static void within(String path, Runnable check) {
    try {
      check.run();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(path + "." + e.getMessage());
    }
  }

  public Fields string(String name, Consumer<String> setter) {
    return field(name, value -> setter.accept(text(name, value)));
  }

  /** Like {@link #string}, and no error shows the value. */
  public Fields secret(String name, Consumer<String> setter) {
    return field(
        name,
        value -> {
          if (!(value instanceof String secret)) {
            throw new IllegalArgumentException(name + " must be text; put it in quotes");
          }
          setter.accept(Secrets.unmasked(name, secret));
        });
  }

  public Fields strings(String name, Consumer<List<String>> setter) {
    return field(
        name,
        value -> {
          if (!(value instanceof JsonArray array)) {
            throw new IllegalArgumentException(name + " must be a list, such as [\"a\", \"b\"]");
          }
          List<String> items = new ArrayList<>(array.size());
          for (int i = 0; i < array.size(); i++) {
            items.add(text(name + "[" + i + "]", array.getValue(i)));
          }
          setter.accept(items);
        });
  }

  public Fields integer(String name, IntConsumer setter) {
    return field(
        name, value -> setter.accept(parse(name, value, Integer::valueOf, "a whole number")));
  }

  public Fields number(String name, DoubleConsumer setter) {
    return field(
        name, value -> setter.accept(parse(name, value, Double::valueOf, "a number, such as 0.2")));
  }

  public Fields flag(String name, Consumer<Boolean> setter) {
    return oneOf(name, List.of(true, false), setter);
  }

  /** Reads an enum, in any letter case and with {@code -} for {@code _}. */
  public <E extends Enum<E>> Fields choice(String name, Class<E> type, Consumer<E> setter) {
    return oneOf(name, List.of(type.getEnumConstants()), setter);
  }

  public Fields duration(String name, Consumer<Duration> setter) {
    return field(name, value -> setter.accept(Durations.parse(name, scalar(name, value))));
  }

  public Fields size(String name, LongConsumer setter) {
    return field(name, value -> setter.accept(Sizes.parse(name, scalar(name, value))));
  }

  /** Reads a nested object. One that is left empty in YAML, and so is null, is skipped. */
  public Fields object(String name, Consumer<JsonObject> reader) {
    known.add(name);
    Object value = json.getValue(name);
    if (value instanceof JsonObject nested) {
      within(name, () -> reader.accept(nested));
    } else if (value != null) {
      throw new IllegalArgumentException(name + " must be a mapping of names to values");
    }
    return this;
  }

  /** Reads a list of objects. One that is left empty in YAML, and so is null, is skipped. */
  public Fields objects(String name, Consumer<JsonObject> reader) {
    known.add(name);
    Object value = Objects.requireNonNullElseGet(json.getValue(name), JsonArray::new);
    if (!(value instanceof JsonArray items)
        || !items.stream().allMatch(JsonObject.class::isInstance)) {
      throw new IllegalArgumentException(
          name + " must be a list of mappings, such as [{type: ...}]");
    }
    for (int i = 0; i < items.size(); i++) {
      JsonObject item = items.getJsonObject(i);
      within(name + "[" + i + "]", () -> reader.accept(item));
    }
    return this;
  }

  public Fields stringOrObject(String name, Consumer<String> setter, Consumer<JsonObject> reader) {
    return json.getValue(name) instanceof JsonObject ? object(name, reader) : secret(name, setter);
  }

  /** Reads every field as a secret. */
  public Map<String, String> asSecrets() {
    Map<String, String> secrets = new LinkedHashMap<>();
    json.fieldNames().forEach(name -> secret(name, value -> secrets.put(name, value)));
    return secrets;
  }

  /** Call it last: a mistyped name is the likelier cause, and is refused first. */
  public Fields require(String name) {
    refuseOthers();
    if (!json.containsKey(name)) {
      throw new IllegalArgumentException(name + " is missing");
    }
    return this;
  }

  /** Allows fields that someone else reads. */
  public Fields skip(String... names) {
    known.addAll(List.of(names));
    return this;
  }

  public void refuseOthers() {
    for (String name : json.fieldNames()) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            Text.escape(name) + " is unknown; the names here are " + String.join(", ", known));
      }
    }
  }

  /** The name of a constant as users write it. */
  public static String spelling(Object constant) {
    return constant.toString().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private <T> Fields oneOf(String name, List<T> choices, Consumer<T> setter) {
    return field(
        name,
        value -> {
          List<String> spellings = choices.stream().map(Fields::spelling).toList();
          int chosen = spellings.indexOf(spelling(scalar(name, value)));
          if (chosen < 0) {
            throw wrong(name, value, String.join(" or ", spellings));
          }
          setter.accept(choices.get(chosen));
        });
  }

  private Fields field(String name, Consumer<Object> reader) {
    known.add(name);
    if (json.containsKey(name)) {
      Object value = json.getValue(name);
      if (value == null) {
        throw new IllegalArgumentException(name + " has no value; give one, or leave it out");
      }
      reader.accept(value);
    }
    return this;
  }

  private static <T> T parse(String name, Object value, Function<String, T> parser, String kind) {
    try {
      return parser.apply(scalar(name, value));
    } catch (NumberFormatException e) {
      throw wrong(name, value, kind);
    }
  }

  private static String scalar(String name, Object value) {
    if (value instanceof JsonObject || value instanceof JsonArray) {
      throw new IllegalArgumentException(name + " must be one value, not a list or a mapping");
    }
    return value.toString().strip();
  }

  private static String text(String name, @Nullable Object value) {
    if (value instanceof String text) {
      return text;
    }
    throw wrong(name, value == null ? "null" : scalar(name, value), "text, in quotes");
  }

  private static IllegalArgumentException wrong(String name, Object value, String expected) {
    return new IllegalArgumentException(
        name + " is " + Text.escape(value.toString()) + "; it must be " + expected);
  }
}
