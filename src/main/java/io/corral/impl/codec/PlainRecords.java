package io.corral.impl.codec;

import com.fasterxml.jackson.databind.JavaType;
import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides whether every object in a type's JSON is a record that no annotation bends. Jackson
 * itself can then tell whether the JSON has exactly its fields.
 */
final class PlainRecords {
  private final Set<JavaType> seen = new HashSet<>();

  private PlainRecords() {}

  static boolean only(JavaType type) {
    return new PlainRecords().holds(type);
  }

  private boolean holds(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (Immutability.isLeaf(raw)) {
      return true;
    }
    if (type.isContainerType() || type.isReferenceType()) {
      return (raw.isArray() || raw.getName().startsWith("java.")) && holds(type.getContentType());
    }
    // A generic record may hold itself with ever longer arguments.
    if (!raw.isRecord() || raw.getTypeParameters().length > 0 || isAnnotated(raw)) {
      return false;
    }
    return !seen.add(type)
        || Arrays.stream(raw.getRecordComponents())
            .allMatch(part -> holds(ValueMapper.INSTANCE.constructType(part.getGenericType())));
  }

  private static boolean isAnnotated(Class<?> type) {
    return Stream.<AnnotatedElement[]>of(
                new Class<?>[] {type},
                type.getDeclaredConstructors(),
                type.getDeclaredMethods(),
                type.getDeclaredFields())
            .flatMap(Arrays::stream)
            .anyMatch(element -> element.getAnnotations().length > 0)
        || Arrays.stream(type.getInterfaces()).anyMatch(PlainRecords::isAnnotated);
  }
}
