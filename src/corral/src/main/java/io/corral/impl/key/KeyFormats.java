package io.corral.impl.key;

import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Decides which classes can be keys, and in what format. */
public final class KeyFormats {
  private KeyFormats() {}

  /** Throws, naming the class or its component, if it cannot be a key. */
  public static KeyFormat of(Class<?> type) {
    return of(type, "it", new HashSet<>());
  }

  private static KeyFormat of(Class<?> type, String place, Set<Class<?>> enclosing) {
    KeyFormat scalar = ScalarFormat.of(boxed(type));
    if (scalar != null) {
      return scalar;
    }
    if (!type.isRecord()) {
      throw new IllegalArgumentException(
          place
              + " is a "
              + type.getTypeName()
              + "; use a String, long, int, short, boolean, UUID, LocalDate or enum, or a record"
              + " of those");
    }
    if (!enclosing.add(type)) {
      throw new IllegalArgumentException(
          place + " is a " + type.getTypeName() + " again; a key's record cannot contain itself");
    }
    List<KeyFormat> parts = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      parts.add(
          of(component.getType(), type.getSimpleName() + "." + component.getName(), enclosing));
    }
    enclosing.remove(type);
    return new RecordFormat(type, parts);
  }

  /** {@code Long.class} for {@code long.class}, and any class of objects as it is. */
  @SuppressWarnings("unchecked") // long.class is a Class<Long> too.
  public static <T> Class<T> boxed(Class<T> type) {
    return (Class<T>) MethodType.methodType(type).wrap().returnType();
  }
}
