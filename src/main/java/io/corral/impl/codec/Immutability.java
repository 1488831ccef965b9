package io.corral.impl.codec;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.Arrays;
import java.util.Currency;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Decides whether callers can safely be given one and the same object. */
final class Immutability {
  private static final Set<Class<?>> LEAVES =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class,
          UUID.class,
          URI.class,
          Locale.class,
          Currency.class);

  private final TypeFactory types;
  private final Set<Class<?>> enclosing = new HashSet<>();

  private Immutability(TypeFactory types) {
    this.types = types;
  }

  /** Whether nothing that can be reached from a value of the type can be changed. */
  static boolean isDeep(JavaType type, TypeFactory types) {
    return new Immutability(types).holds(type);
  }

  /** Whether it is one immutable value, with no fields in its JSON. */
  static boolean isLeaf(Class<?> type) {
    return !type.isArray()
        && (type.isPrimitive() || type.isEnum() || LEAVES.contains(type) || isTime(type));
  }

  private boolean holds(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (isLeaf(raw)) {
      return true;
    }
    if (raw == Optional.class) {
      return holds(type.containedTypeOrUnknown(0));
    }
    if (!raw.isRecord()) {
      return false;
    }
    if (!enclosing.add(raw)) {
      // A record within itself: its components are being checked, but maybe for other arguments.
      return type.getBindings().getTypeParameters().stream().allMatch(this::holds);
    }
    boolean deep =
        Arrays.stream(raw.getRecordComponents())
            .allMatch(
                part -> holds(types.resolveMemberType(part.getGenericType(), type.getBindings())));
    enclosing.remove(raw);
    return deep;
  }

  private static boolean isTime(Class<?> type) {
    return type.getPackageName().equals("java.time") && !Throwable.class.isAssignableFrom(type);
  }
}
