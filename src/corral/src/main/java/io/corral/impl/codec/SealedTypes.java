package io.corral.impl.codec;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.DatabindContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.TypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.StdTypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.TypeIdResolverBase;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a sealed type is declared, JSON names the permitted class in {@code "@type"}. A value of
 * the declared class itself needs no name.
 */
@SuppressWarnings("serial") // A mapper is never serialized.
final class SealedTypes extends TypeIdResolverBase {
  static final String PROPERTY = "@type";

  private final Class<?> sealed;
  private final Map<Class<?>, String> names = new HashMap<>();

  /** The only classes that a name can lead to. */
  private final Map<String, Class<?>> classes = new HashMap<>();

  private SealedTypes(Class<?> sealed) {
    this.sealed = sealed;
    List<Class<?>> permitted = below(sealed).distinct().toList();
    Map<String, Long> uses =
        permitted.stream().collect(groupingBy(SealedTypes::nameOf, counting()));
    for (Class<?> type : permitted) {
      String name = uses.getOrDefault(nameOf(type), 0L) > 1 ? type.getName() : nameOf(type);
      names.put(type, name);
      classes.put(name, type);
    }
  }

  /** Not an enum whose constants have bodies, which the compiler seals too. */
  static boolean isSealed(Class<?> type) {
    return type.isSealed() && !type.isEnum() && !ClassFields.isOfJdk(type);
  }

  static TypeResolverBuilder<?> typing(Class<?> sealed) {
    return new StdTypeResolverBuilder()
        .init(JsonTypeInfo.Id.CUSTOM, new SealedTypes(sealed))
        .inclusion(JsonTypeInfo.As.PROPERTY)
        .typeProperty(PROPERTY)
        .defaultImpl(Modifier.isAbstract(sealed.getModifiers()) ? null : sealed);
  }

  /** For a sealed type with a {@code @JsonTypeInfo} of its own, which then needs no list. */
  static List<NamedType> permitted(Class<?> sealed) {
    return below(sealed).map(NamedType::new).toList();
  }

  @Override
  public @Nullable String idFromValue(Object value) {
    return idFromValueAndType(
        value, value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
  }

  @Override
  public @Nullable String idFromValueAndType(@Nullable Object value, Class<?> type) {
    return type == sealed ? null : names.getOrDefault(type, type.getName());
  }

  @Override
  public @Nullable JavaType typeFromId(DatabindContext context, String name) {
    Class<?> type = classes.get(name);
    return type == null ? null : context.constructType(type);
  }

  @Override
  public JsonTypeInfo.Id getMechanism() {
    return JsonTypeInfo.Id.CUSTOM;
  }

  private static String nameOf(Class<?> type) {
    JsonTypeName own = type.getAnnotation(JsonTypeName.class);
    return own == null || own.value().isEmpty() ? type.getSimpleName() : own.value();
  }

  private static Stream<Class<?>> below(Class<?> type) {
    return isSealed(type)
        ? Arrays.stream(type.getPermittedSubclasses())
            .flatMap(next -> Stream.concat(Stream.of(next), below(next)))
        : Stream.empty();
  }
}
