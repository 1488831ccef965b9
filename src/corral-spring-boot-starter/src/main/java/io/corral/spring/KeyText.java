package io.corral.spring;

import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.File;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.URL;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ReflectionUtils;

/** Writes keys so that equal ones have the same text in every JVM, and unequal ones never do. */
final class KeyText {
  private static final Logger LOG = System.getLogger(KeyText.class.getName());
  private static final int DEEPEST = 32;
  private static final SpringObjenesis INSTANCES = new SpringObjenesis();

  /** The JDK's values that are equal just if they print alike. */
  private static final List<Class<?>> PRINTED =
      List.of(
          String.class,
          Long.class,
          Integer.class,
          UUID.class,
          Boolean.class,
          Character.class,
          Short.class,
          Byte.class,
          Double.class,
          Float.class,
          BigInteger.class,
          BigDecimal.class,
          TemporalAccessor.class,
          TemporalAmount.class,
          ZoneId.class,
          Locale.class,
          Currency.class,
          Charset.class,
          URI.class,
          URL.class,
          File.class,
          Path.class,
          Class.class,
          Member.class);

  /** An entry lasts as long as its key, which it compares by identity. */
  private static final Cache<Object, String> IDENTITIES = Caffeine.newBuilder().weakKeys().build();

  private static final Set<String> WARNED_OF = ConcurrentHashMap.newKeySet();

  private static final ClassValue<Boolean> HAS_EQUALS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          var equals = ReflectionUtils.findMethod(type, "equals", Object.class);
          return equals != null && equals.getDeclaringClass() != Object.class;
        }
      };

  private static final Field ARGUMENTS =
      ObjectFields.of(SimpleKey.class).stream()
          .filter(field -> field.getType() == Object[].class)
          .findFirst()
          .orElseThrow();

  private KeyText() {}

  /** The text of a single value, without its class. Null for any other key. */
  @SuppressWarnings("JavaUtilDate") // It is the application's.
  static @Nullable String ofScalar(Object key) {
    if (key instanceof String || key instanceof Long || key instanceof Integer) {
      return key.toString();
    } else if (key instanceof Enum<?> constant) {
      return constant.name();
    } else if (key instanceof Date date) {
      return date instanceof Timestamp exact
          ? exact.toInstant().toString()
          : Instant.ofEpochMilli(date.getTime()).toString();
    } else if (key instanceof Calendar calendar) {
      return calendar.toInstant() + " " + calendar.getTimeZone().getID();
    } else if (key instanceof TimeZone zone) {
      return zone.getID();
    } else if (key instanceof InetAddress address) {
      return address.getHostAddress();
    }
    boolean printed =
        ObjectFields.isOfJdk(key.getClass())
            && PRINTED.stream().anyMatch(type -> type.isInstance(key));
    return printed ? key.toString() : null;
  }

  static Class<?> kindOf(Object scalar) {
    return scalar instanceof Enum<?> constant
        ? constant.getDeclaringClass()
        : scalar instanceof Date ? Date.class : scalar.getClass();
  }

  /** The text of any key, which names the classes within it. */
  static String of(Object key) {
    return of(key, DEEPEST);
  }

  private static String of(@Nullable Object key, int depth) {
    if (depth == 0) {
      throw new IllegalArgumentException(
          "the key holds itself, or is too deep; name what identifies it, as in key = \"#order.id\"");
    }
    if (key == null || key instanceof Long || key instanceof Boolean) {
      return String.valueOf(key);
    } else if (key instanceof String text) {
      return quote(text);
    }
    String scalar = ofScalar(key);
    if (scalar != null) {
      Class<?> kind = kindOf(key);
      return (ObjectFields.isOfJdk(kind) ? kind.getSimpleName() : kind.getName()) + quote(scalar);
    } else if (key instanceof SimpleKey) {
      Object[] arguments = (Object[]) ReflectionUtils.getField(ARGUMENTS, key);
      return "(" + inOrder(Arrays.stream(arguments), depth) + ")";
    } else if (key instanceof List<?> items) {
      return "[" + inOrder(items.stream(), depth) + "]";
    } else if (key instanceof Set<?> items) {
      return "Set[" + sorted(items.stream().map(item -> of(item, depth - 1))) + "]";
    } else if (key instanceof Map<?, ?> map) {
      return "Map[" + sorted(map.entrySet().stream().map(entry -> ofEntry(entry, depth))) + "]";
    } else if (key instanceof Map.Entry<?, ?> entry) {
      return "Entry[" + ofEntry(entry, depth) + "]";
    } else if (key instanceof Optional<?> optional) {
      return "Optional[" + of(optional.orElse(null), depth - 1) + "]";
    } else if (key.getClass().isArray()) {
      Stream<?> items = IntStream.range(0, Array.getLength(key)).mapToObj(i -> Array.get(key, i));
      String kind = key instanceof Object[] ? "Array" : key.getClass().getComponentType().getName();
      return kind + "[" + inOrder(items, depth) + "]";
    }
    return HAS_EQUALS.get(key.getClass()) ? byFields(key, depth) : byIdentity(key);
  }

  private static String byFields(Object key, int depth) {
    Class<?> type = key.getClass();
    Class<?> base = type;
    while (!ObjectFields.isOfJdk(base)) {
      base = base.getSuperclass();
    }
    if (ObjectFields.isProxy(type) || (base != Object.class && base != Record.class)) {
      throw new IllegalArgumentException(
          "a %s cannot be a key; name what identifies it, as in key = \"#order.id\""
              .formatted(type.getName()));
    }
    Stream<Field> fields = type.isRecord() ? ObjectFields.of(type).stream() : comparedFields(key);
    return fields == null
        ? byIdentity(key)
        : fields
            .map(
                field ->
                    field.getName() + "=" + of(ReflectionUtils.getField(field, key), depth - 1))
            .collect(joining(",", type.getName() + "{", "}"));
  }

  /**
   * Those that are set, and that its {@code equals} looks at: many a class compares only its id, or
   * keeps its hash in a field. A twin that is blank in one field shows whether that one counts.
   * Null if the key equals nothing but itself, as an entity without an id may.
   */
  private static @Nullable Stream<Field> comparedFields(Object key) {
    Object blank = INSTANCES.newInstance(key.getClass());
    Object twin = INSTANCES.newInstance(key.getClass());
    List<Field> fields = ObjectFields.of(key.getClass());
    fields.forEach(field -> copy(field, key, twin));
    if (!isEqual(twin, key)) {
      return null;
    }
    return fields.stream()
        .filter(
            field ->
                !Objects.equals(
                    ReflectionUtils.getField(field, key), ReflectionUtils.getField(field, blank)))
        .filter(
            field -> {
              copy(field, blank, twin);
              boolean counts = !isEqual(twin, key);
              copy(field, key, twin);
              return counts;
            });
  }

  private static void copy(Field field, Object from, Object to) {
    ReflectionUtils.setField(field, to, ReflectionUtils.getField(field, from));
  }

  private static boolean isEqual(Object twin, Object key) {
    try {
      return twin.equals(key) && key.equals(twin);
    } catch (RuntimeException needsTheField) {
      return false;
    }
  }

  private static String byIdentity(Object key) {
    String type = key.getClass().getName();
    if (WARNED_OF.add(type)) {
      LOG.log(
          Level.WARNING,
          "A %s is used in a cache's key, and equals no other, so only the same object finds its value"
              .formatted(type));
    }
    return IDENTITIES.get(key, same -> "@" + UUID.randomUUID());
  }

  private static String ofEntry(Map.Entry<?, ?> entry, int depth) {
    return of(entry.getKey(), depth - 1) + "=" + of(entry.getValue(), depth - 1);
  }

  private static String inOrder(Stream<?> items, int depth) {
    return items.map(item -> of(item, depth - 1)).collect(joining(","));
  }

  private static String sorted(Stream<String> texts) {
    return texts.sorted().collect(joining(","));
  }

  private static String quote(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }
}
