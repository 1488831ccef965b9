package io.corral.testing;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Spells out a value by reflection: every field, in order, with its class. It shares no code with
 * the codec, so two values with one anatomy are equal by a second opinion.
 */
public final class Anatomy {
  private final StringBuilder text = new StringBuilder();
  private final List<Object> enclosing = new ArrayList<>();

  private Anatomy() {}

  public static String of(Object value) {
    Anatomy anatomy = new Anatomy();
    anatomy.add(value);
    return anatomy.text.toString();
  }

  @SuppressWarnings("JavaUtilDate")
  private void add(Object value) {
    if (value == null) {
      text.append("null");
    } else if (value instanceof Map<?, ?> map) {
      addAll(map instanceof SortedMap ? "sorted map" : "map", map.entrySet());
    } else if (value instanceof Map.Entry<?, ?> entry) {
      add(entry.getKey());
      text.append('=');
      add(entry.getValue());
    } else if (value instanceof Set<?> set) {
      addAll(set instanceof SortedSet ? "sorted set" : "set", set);
    } else if (value instanceof Collection<?> items) {
      addAll("list", items);
    } else if (value instanceof Buffer buffer) {
      add(buffer.getBytes());
    } else {
      text.append(value.getClass().getName()).append('(');
      if (value.getClass().isArray()) {
        IntStream.range(0, Array.getLength(value)).forEach(i -> add(Array.get(value, i)));
      } else if (value instanceof Optional<?> optional) {
        add(optional.orElse(null));
      } else if (value instanceof AtomicReference<?> reference) {
        add(reference.get());
      } else if (value instanceof JsonObject json) {
        add(json.getMap());
      } else if (value instanceof JsonArray json) {
        add(json.getList());
      } else if (value instanceof JsonNode node) {
        text.append(node);
        node.forEach(this::add);
      } else if (value instanceof Date date) {
        text.append(date).append(date.getTime());
      } else if (value instanceof Calendar calendar) {
        text.append(calendar.getTimeInMillis()).append(calendar.getTimeZone().getID());
      } else if (value instanceof Pattern pattern) {
        text.append(pattern).append(pattern.flags());
      } else if (value instanceof Enum
          || value.getClass().getName().matches("(java|sun|com\\.sun)\\..*")) {
        text.append(value);
      } else {
        addFields(value);
      }
      text.append(')');
    }
  }

  private void addAll(String kind, Collection<?> items) {
    text.append(kind).append('[');
    items.forEach(this::add);
    text.append(']');
  }

  @SuppressWarnings("ReferenceEquality")
  private void addFields(Object value) {
    for (int i = 0; i < enclosing.size(); i++) {
      if (enclosing.get(i) == value) {
        text.append("back to ").append(i);
        return;
      }
    }
    enclosing.add(value);
    for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
          field.setAccessible(true);
          text.append(' ').append(field.getName()).append(':');
          try {
            add(field.get(value));
          } catch (IllegalAccessException e) {
            throw new AssertionError(e);
          }
        }
      }
    }
    enclosing.remove(enclosing.size() - 1);
  }
}
