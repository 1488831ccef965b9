package io.corral.impl.codec;

import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a collection or a map is besides its items. It may come back as another class, as a {@code
 * List.of} or an ORM's list does as an {@code ArrayList}, but only as one that answers alike.
 */
final class Containers {
  private static final List<Class<?>> FAMILIES =
      List.of(Collection.class, List.class, Set.class, Map.class, IdentityHashMap.class);

  private static final String COPY_IT = "copy it into an ArrayList, LinkedHashSet or LinkedHashMap";

  private Containers() {}

  /** The rest of a sentence that begins "it is a TreeSet", or null if nothing is lost. */
  static @Nullable String lostBetween(Object given, Object read) {
    if (!Objects.equals(comparatorOf(given), comparatorOf(read))) {
      return " whose comparator cannot be stored; " + COPY_IT + ", which keeps its order";
    }
    if (given.getClass() != read.getClass()) {
      if (addsToAJdkClass(given.getClass())
          || FAMILIES.stream().anyMatch(type -> type.isInstance(given) && !type.isInstance(read))) {
        return ", but would be read as "
            + Comparison.a(read)
            + "; declare it as what it is, or "
            + COPY_IT;
      }
      if (ignoresCase(given, read)) {
        return " that ignores the case of its keys, which cannot be stored; give them one case, and "
            + COPY_IT;
      }
    }
    if (given instanceof Properties own
        && read instanceof Properties copy
        && !own.stringPropertyNames().equals(copy.stringPropertyNames())) {
      return " whose defaults cannot be stored; put them into it";
    }
    return cannotFindItsItems(read)
        ? " whose items' hashCode needs an object that holds it; base that on their own ids"
        : null;
  }

  static boolean hasOrder(Object container) {
    return container instanceof LinkedHashSet<?>
        || container instanceof LinkedHashMap<?, ?>
        || comparatorOf(container) != null;
  }

  /** Null if it does not sort. */
  static @Nullable Comparator<?> comparatorOf(Object container) {
    Comparator<?> own;
    if (container instanceof SortedSet<?> set) {
      own = set.comparator();
    } else if (container instanceof SortedMap<?, ?> map) {
      own = map.comparator();
    } else if (container instanceof PriorityQueue<?> queue) {
      own = queue.comparator();
    } else if (container instanceof PriorityBlockingQueue<?> queue) {
      own = queue.comparator();
    } else {
      return null;
    }
    return own == null ? Comparator.<String>naturalOrder() : own;
  }

  /** A class such as {@code Page extends ArrayList} is there for what it adds. */
  private static boolean addsToAJdkClass(Class<?> type) {
    return !ClassFields.isOfJdk(type)
        && !type.isAnonymousClass()
        && Stream.<Class<?>>iterate(type, each -> each != Object.class, Class::getSuperclass)
            .anyMatch(
                each -> ClassFields.isOfJdk(each) && !Modifier.isAbstract(each.getModifiers()));
  }

  /** As headers and some libraries' rows do, often behind a wrapper that hides the comparator. */
  private static boolean ignoresCase(Object given, Object read) {
    Set<?> copied = keysOf(read);
    return copied.stream()
        .filter(String.class::isInstance)
        .map(String.class::cast)
        .flatMap(key -> Stream.of(key.toUpperCase(Locale.ROOT), key.toLowerCase(Locale.ROOT)))
        .filter(other -> !copied.contains(other))
        .findFirst()
        .filter(
            other ->
                given instanceof Map<?, ?> map
                    ? map.containsKey(other)
                    : keysOf(given).contains(other))
        .isPresent();
  }

  private static Set<?> keysOf(Object container) {
    if (container instanceof Map<?, ?> map) {
      return map.keySet();
    }
    return container instanceof Set<?> set ? set : Set.of();
  }

  /** In a cycle, an item can be put into a set before the fields of its hash are all read. */
  private static boolean cannotFindItsItems(Object container) {
    Set<?> items = keysOf(container);
    for (Object item : items) {
      if (item != null && ClassFields.isOpen(item.getClass()) && !items.contains(item)) {
        return true;
      }
    }
    return false;
  }
}
