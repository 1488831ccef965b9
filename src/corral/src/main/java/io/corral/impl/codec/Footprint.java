package io.corral.impl.codec;

import io.corral.impl.value.Weights;
import io.vertx.core.buffer.Buffer;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Estimates how much of the heap a decoded value takes, with compressed pointers. */
final class Footprint {
  private static final int HEADER = 12;
  private static final int ARRAY_HEADER = 16;
  private static final int POINTER = 4;
  private static final int MAP_ENTRY = 40;

  /** A hash map with the 16 slots that its first entry makes. */
  private static final int SMALLEST_TABLE = 136;

  /** For a JDK object that cannot be looked into, such as a date or a decimal. */
  private static final int CLOSED_OBJECT = 40;

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return ClassFields.declaredBy(type);
        }
      };

  /** A value from a user's codec may point to half the application. */
  private static final int MOST_OBJECTS = 100_000;

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> unmeasured = new ArrayDeque<>();

  /** Null if every field is followed. */
  private final @Nullable ClassModel model;

  private Footprint(@Nullable ClassModel model) {
    this.model = model;
  }

  static long of(Object value) {
    return new Footprint(null).walk(value);
  }

  /** Of a value of any size. It stops at a field that is left out, which may point anywhere. */
  static long ofData(Object value, ClassModel model) {
    return new Footprint(model).walk(value);
  }

  private long walk(Object value) {
    add(value);
    long size = 0;
    while (!unmeasured.isEmpty()) {
      size += measure(unmeasured.remove());
    }
    return size;
  }

  private void add(@Nullable Object part) {
    if (part != null
        && !(part instanceof Enum<?> || part instanceof Boolean || part instanceof ClassPlan)
        && (model != null || seen.size() < MOST_OBJECTS)
        && seen.add(part)) {
      unmeasured.add(part);
    }
  }

  private long measure(Object one) {
    if (one instanceof String text) {
      return 24 + aligned(ARRAY_HEADER + Weights.ofCharacters(text));
    }
    if (one instanceof Buffer buffer) {
      return CLOSED_OBJECT + ARRAY_HEADER + (long) buffer.length();
    }
    if (one instanceof Map<?, ?> map) {
      map.keySet().forEach(this::add);
      map.values().forEach(this::add);
      return ofTable(map.size());
    }
    if (one instanceof Collection<?> items) {
      items.forEach(this::add);
      return items instanceof List<?>
          ? CLOSED_OBJECT + (long) POINTER * items.size()
          : CLOSED_OBJECT + ofTable(items.size());
    }
    if (one instanceof Object[] items) {
      Arrays.stream(items).forEach(this::add);
    } else if (one instanceof Optional<?> optional) {
      add(optional.orElse(null));
    }
    return one.getClass().isArray() ? ofArray(one) : measureFields(one);
  }

  private long measureFields(Object one) {
    long size = HEADER;
    for (Field field : FIELDS.get(one.getClass())) {
      size += widthOf(field.getType());
      if (!field.getType().isPrimitive() && ClassFields.canReach(field)) {
        Object held = ClassFields.valueOf(field, one);
        if (!isLeftOut(field, one.getClass())) {
          add(held);
        } else if (held != null) {
          size += field.getType() == Object.class ? CLOSED_OBJECT : measureLeftOut(held);
        }
      }
    }
    return aligned(size);
  }

  /** A constructor may have derived text from the other fields. All else may be shared. */
  private long measureLeftOut(Object held) {
    if (held instanceof String) {
      add(held);
      return 0;
    }
    Collection<?> items =
        held instanceof Object[] array
            ? Arrays.asList(array)
            : held instanceof Collection<?> own && ClassFields.isOfJdk(held.getClass())
                ? own
                : null;
    if (items == null || items.size() > MOST_OBJECTS) {
      return held.getClass().isArray() ? ofArray(held) : CLOSED_OBJECT;
    }
    Object[] all = items.toArray();
    Arrays.stream(all).filter(String.class::isInstance).forEach(this::add);
    return CLOSED_OBJECT + ofArray(all);
  }

  private static long ofTable(int entries) {
    return entries == 0 ? CLOSED_OBJECT : SMALLEST_TABLE + (long) MAP_ENTRY * entries;
  }

  private boolean isLeftOut(Field field, Class<?> owner) {
    if (model == null) {
      return false;
    }
    ClassFields fields = model.fieldsOf(owner);
    return fields.leavesOut()
        && fields.parts().stream().noneMatch(part -> part.field().equals(field));
  }

  private static long ofArray(Object array) {
    int width = widthOf(array.getClass().getComponentType());
    return aligned(ARRAY_HEADER + (long) Array.getLength(array) * width);
  }

  private static int widthOf(Class<?> type) {
    if (type == long.class || type == double.class) {
      return Long.BYTES;
    }
    return type == byte.class || type == boolean.class ? 1 : POINTER;
  }

  private static long aligned(long size) {
    return (size + 7) & -8;
  }
}
