package io.corral.impl.key;

import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A key of one value, spelled as PostgreSQL prints a column of that type. */
record ScalarFormat(String shape, Function<Object, String> printer, Function<String, Object> parser)
    implements KeyFormat {
  private static final Map<Class<?>, ScalarFormat> BY_CLASS =
      Map.of(
          String.class, new ScalarFormat("text", Object::toString, text -> text),
          Long.class, new ScalarFormat("a 64-bit integer", Object::toString, Long::valueOf),
          Integer.class, new ScalarFormat("a 32-bit integer", Object::toString, Integer::valueOf),
          Short.class, new ScalarFormat("a 16-bit integer", Object::toString, Short::valueOf),
          Boolean.class, new ScalarFormat("t or f", ScalarFormat::letterOf, ScalarFormat::flagOf),
          UUID.class, new ScalarFormat("a UUID", Object::toString, UUID::fromString),
          LocalDate.class, new ScalarFormat("yyyy-mm-dd", ScalarFormat::dateOf, LocalDate::parse));

  /** Null unless the class, which is not primitive, is of such a value. */
  static @Nullable ScalarFormat of(Class<?> type) {
    return type.isEnum() ? ofEnum(type) : BY_CLASS.get(type);
  }

  @Override
  public String write(Object key) {
    return printer.apply(key);
  }

  @Override
  public Object read(String text) {
    return parser.apply(text);
  }

  private static ScalarFormat ofEnum(Class<?> type) {
    Map<String, Object> byName = new HashMap<>();
    for (Object constant : type.getEnumConstants()) {
      byName.put(nameOf(constant), constant);
    }
    return new ScalarFormat(
        "a constant of " + type.getSimpleName(),
        ScalarFormat::nameOf,
        name -> {
          Object constant = byName.get(name);
          if (constant == null) {
            throw new IllegalArgumentException("there is no such constant");
          }
          return constant;
        });
  }

  private static String nameOf(Object constant) {
    return ((Enum<?>) constant).name();
  }

  private static String letterOf(Object flag) {
    return (Boolean) flag ? "t" : "f";
  }

  private static Boolean flagOf(String text) {
    return switch (text) {
      case "t", "true" -> true;
      case "f", "false" -> false;
      default -> throw new IllegalArgumentException("it is neither true nor false");
    };
  }

  /** Java and PostgreSQL spell other years differently, so an invalidation would miss them. */
  private static String dateOf(Object key) {
    LocalDate date = (LocalDate) key;
    if (date.getYear() < 1 || date.getYear() > 9999) {
      throw new IllegalArgumentException(date + " is not in the years 1 to 9999");
    }
    return date.toString();
  }
}
