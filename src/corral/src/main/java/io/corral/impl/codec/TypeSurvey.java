package io.corral.impl.codec;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Currency;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/** What holds for every value of a type, going by all the types that can be reached from it. */
final class TypeSurvey {
  private static final Set<Class<?>> IMMUTABLE =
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

  /** A generic record may hold itself with ever longer arguments. Nothing then holds for it. */
  private static final int MOST_TYPES = 200;

  private final Set<JavaType> reached = new HashSet<>();

  TypeSurvey(JavaType root, TypeFactory types) {
    Deque<JavaType> unseen = new ArrayDeque<>(List.of(root));
    while (!unseen.isEmpty() && reached.size() <= MOST_TYPES) {
      JavaType type = unseen.remove();
      Class<?> raw = type.getRawClass();
      if (!reached.add(type)) {
        continue;
      }
      if (raw.isRecord()) {
        for (Field field : ClassFields.declaredBy(raw)) {
          unseen.add(types.resolveMemberType(field.getGenericType(), type.getBindings()));
        }
      } else if (isSealedInterface(raw)) {
        for (Class<?> permitted : raw.getPermittedSubclasses()) {
          unseen.add(types.constructSpecializedType(type, permitted, true));
        }
      } else if (type.hasContentType()) {
        unseen.add(type.getContentType());
      }
    }
  }

  /** Whether it is one immutable value, with no fields in its JSON. */
  static boolean isLeaf(Class<?> type) {
    return type.isEnum() || isJdkLeaf(type);
  }

  static boolean isJdkLeaf(Class<?> type) {
    return !type.isArray() && (type.isPrimitive() || IMMUTABLE.contains(type) || isTime(type));
  }

  /** Whether callers can safely be given one and the same object. */
  boolean isImmutable() {
    return all(
        raw -> isLeaf(raw) || raw == Optional.class || raw.isRecord() || isSealedInterface(raw));
  }

  /**
   * Whether each of its own classes is a record whose JSON is its components and no more. Jackson
   * can then tell by itself that one is missing, and writing a value cannot change it.
   */
  boolean hasOnlyPlainRecords() {
    return all(
        raw ->
            isPlainRecord(raw)
                || (isSealedInterface(raw) && !ClassFields.of(raw).annotated())
                || ClassFields.of(raw).equals(ClassFields.OF_JDK));
  }

  private boolean all(Predicate<Class<?>> test) {
    return reached.size() <= MOST_TYPES
        && reached.stream().allMatch(type -> test.test(type.getRawClass()));
  }

  private static boolean isPlainRecord(Class<?> type) {
    if (!type.isRecord()) {
      return false;
    }
    ClassFields fields = ClassFields.of(type);
    return fields.kind() == ClassFields.ClassKind.OPEN
        && !fields.annotated()
        && !fields.leavesOut()
        && fields.computed().isEmpty();
  }

  private static boolean isSealedInterface(Class<?> type) {
    return type.isInterface() && SealedTypes.isSealed(type);
  }

  private static boolean isTime(Class<?> type) {
    return type.getPackageName().equals("java.time") && !Throwable.class.isAssignableFrom(type);
  }
}
