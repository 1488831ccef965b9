package io.corral.impl.codec;

import com.fasterxml.jackson.databind.introspect.AnnotationMap;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The fields that make up a value of one class. Writing, reading and comparing values all go by
 * this model.
 *
 * @param parts its fields, less those that the user has left out
 * @param leavesOut whether the user has left out any, as with {@code transient}
 * @param computed the names in clients' JSON that only a getter has
 * @param restoring the names of accessors that can be read and set. They may stand for a field that
 *     is left out, so they are kept if there is one.
 * @param annotated whether the class or any of its parts has an annotation
 */
record ClassFields(
    ClassKind kind,
    List<Part> parts,
    boolean leavesOut,
    Set<String> computed,
    Set<String> restoring,
    boolean annotated) {
  static final ClassFields OF_JDK =
      new ClassFields(ClassKind.CLOSED, List.of(), false, Set.of(), Set.of(), false);

  private static final ClassValue<ClassFields> KNOWN =
      new ClassValue<>() {
        @Override
        protected ClassFields computeValue(Class<?> type) {
          return new ClassSurvey(type, ClassModel.PLAIN).fields();
        }
      };

  enum ClassKind {
    /** A value is its parts, and nothing else. */
    OPEN,
    /** The user has said how it is written or read. */
    CUSTOM,
    /** It has state that is not Corral's to reach, as the JDK's classes and their heirs do. */
    CLOSED
  }

  /**
   * One field.
   *
   * @param name its name in JSON, or null if an annotation spreads its entries there
   * @param annotations its own, and those of its accessors
   * @param custom whether the user has said how it is written or read
   * @param ignoredWithin the names that the user has left out of the objects that it holds
   */
  record Part(
      Field field,
      @Nullable String name,
      AnnotationMap annotations,
      boolean custom,
      Set<String> ignoredWithin) {
    @Nullable Object of(Object owner) {
      return valueOf(field, owner);
    }
  }

  static ClassFields of(Class<?> type) {
    return type.isArray() || isOfJdk(type) ? OF_JDK : KNOWN.get(type);
  }

  static boolean isOpen(Class<?> type) {
    return of(type).kind == ClassKind.OPEN;
  }

  static boolean isOfJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** Whether it is an inner class or a lambda, with fields that the compiler has added. */
  static boolean holdsItsSurroundings(Class<?> type) {
    return type.isSynthetic()
        || declaredBy(type).stream()
            .anyMatch(field -> field.isSynthetic() && field.getName().matches("(this|val)\\$.*"));
  }

  /** Every instance field, a superclass's first. */
  static List<Field> declaredBy(@Nullable Class<?> type) {
    if (type == null) {
      return List.of();
    }
    List<Field> fields = new ArrayList<>(declaredBy(type.getSuperclass()));
    Arrays.stream(type.getDeclaredFields())
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .forEach(fields::add);
    return fields;
  }

  /** Makes it accessible if it is not the JDK's, and its module allows that. */
  static boolean canReach(Field field) {
    return !isOfJdk(field.getDeclaringClass()) && field.trySetAccessible();
  }

  /** Of a field that {@link #canReach} has accepted. */
  static @Nullable Object valueOf(Field field, @Nullable Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(field + " was made accessible", e);
    }
  }
}
