package io.corral.impl.codec;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Where a sealed type is declared, JSON names the permitted class in {@code "@type"}. */
final class SealedTypes {
  static final String PROPERTY = "@type";

  private SealedTypes() {}

  /** Not an enum whose constants have bodies, which the compiler seals too. */
  static boolean isSealed(Class<?> type) {
    return type.isSealed() && !type.isEnum() && !ClassFields.isOfJdk(type);
  }

  static JsonTypeInfo.Value typeInfo(Class<?> sealed) {
    return JsonTypeInfo.Value.construct(
        JsonTypeInfo.Id.SIMPLE_NAME,
        JsonTypeInfo.As.PROPERTY,
        PROPERTY,
        Modifier.isAbstract(sealed.getModifiers()) ? null : sealed,
        false,
        null);
  }

  /** The only classes that a name can lead to. Two of one simple name get their full names. */
  static List<NamedType> permitted(Class<?> sealed) {
    List<Class<?>> classes = family(sealed).distinct().toList();
    Map<String, Long> uses = classes.stream().collect(groupingBy(Class::getSimpleName, counting()));
    return classes.stream()
        .filter(
            type -> type != sealed && (type.isEnum() || !Modifier.isAbstract(type.getModifiers())))
        .map(
            type ->
                new NamedType(
                    type, uses.getOrDefault(type.getSimpleName(), 0L) > 1 ? type.getName() : null))
        .toList();
  }

  private static Stream<Class<?>> family(Class<?> type) {
    return isSealed(type)
        ? Stream.concat(
            Stream.of(type),
            Arrays.stream(type.getPermittedSubclasses()).flatMap(SealedTypes::family))
        : Stream.of(type);
  }
}
