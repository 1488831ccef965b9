package io.corral.spring;

import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** How the values of one declared type are stored. */
final class ValueForm {
  private static final boolean HAS_SPRING_DATA =
      ClassUtils.isPresent(
          "org.springframework.data.domain.Page", ValueForm.class.getClassLoader());

  /** A type variable's bound may name that variable again. */
  private static final int DEEPEST_GENERICS = 8;

  private final ResolvableType named;
  private final ResolvableType stored;
  private final UnaryOperator<@Nullable Object> to;
  private final UnaryOperator<@Nullable Object> from;

  /** Values are shared between the forms that are {@code named} alike. */
  ValueForm(
      ResolvableType named,
      ResolvableType stored,
      UnaryOperator<@Nullable Object> to,
      UnaryOperator<@Nullable Object> from) {
    this.named = resolve(named, DEEPEST_GENERICS);
    this.stored = resolve(stored, DEEPEST_GENERICS);
    this.to = to;
    this.from = from;
  }

  /** An {@code Optional} is stored as what it holds, so it shares its entries with that type. */
  static ValueForm of(ResolvableType declared) {
    if (declared.toClass() == Optional.class) {
      ValueForm inner = of(declared.getGeneric(0));
      return new ValueForm(
          inner.named,
          inner.stored,
          value -> inner.toStored(value instanceof Optional<?> held ? held.orElse(null) : null),
          value -> Optional.ofNullable(inner.fromStored(value)));
    }
    ValueForm paged = HAS_SPRING_DATA ? Pages.formOf(declared) : null;
    return paged != null
        ? paged
        : new ValueForm(declared, declared, value -> value, value -> value);
  }

  Type type() {
    return stored.getType();
  }

  /** The same in every JVM. */
  String name() {
    return named.toString();
  }

  /** Throws if a part of the value has not been loaded. */
  boolean isStorable(@Nullable Object value) {
    Object whole = toStored(value);
    return whole == null || !Jpa.IS_PRESENT || LazyParts.check(whole);
  }

  @Nullable Object toStored(@Nullable Object value) {
    return to.apply(value);
  }

  @Nullable Object fromStored(@Nullable Object value) {
    return from.apply(value);
  }

  /** With no variables or wildcards left. */
  private static ResolvableType resolve(ResolvableType type, int depth) {
    Class<?> raw = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
    if (raw == void.class || raw == Void.class) {
      return ResolvableType.forClass(Object.class);
    }
    if (depth == 0 || raw.getTypeParameters().length == 0) {
      return ResolvableType.forClass(raw);
    }
    return ResolvableType.forClassWithGenerics(
        raw == Iterable.class ? Collection.class : raw,
        Arrays.stream(type.as(raw).getGenerics())
            .map(generic -> resolve(generic, depth - 1))
            .toArray(ResolvableType[]::new));
  }
}
