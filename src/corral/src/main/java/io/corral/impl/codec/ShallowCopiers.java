package io.corral.impl.codec;

import static java.util.Map.entry;

import io.vertx.core.buffer.Buffer;
import java.lang.reflect.Array;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Copies objects of the JDK and Vert.x, but not the objects that they hold. */
// The dates are users' values, and copiers are compared by identity.
@SuppressWarnings({"JavaUtilDate", "UnnecessaryLambda"})
final class ShallowCopiers {
  private static final Copier TO_LIST = items -> new ArrayList<>((Collection<?>) items);
  private static final Copier TO_SET = items -> new LinkedHashSet<>((Collection<?>) items);
  private static final Copier TO_MAP = map -> new LinkedHashMap<>((Map<?, ?>) map);
  private static final Copier DATE = date -> ((Date) date).clone();
  private static final Copier ENUM_SET = set -> ((EnumSet<?>) set).clone();

  /** A {@code HashMap} or {@code HashSet} is not here, since its clone may have another order. */
  private static final Map<Class<?>, Copier> BY_CLASS =
      Map.ofEntries(
          entry(ArrayList.class, list -> new ArrayList<>((ArrayList<?>) list)),
          entry(LinkedList.class, list -> ((LinkedList<?>) list).clone()),
          entry(ArrayDeque.class, queue -> ((ArrayDeque<?>) queue).clone()),
          entry(LinkedHashSet.class, TO_SET),
          entry(TreeSet.class, set -> ((TreeSet<?>) set).clone()),
          entry(LinkedHashMap.class, map -> ((LinkedHashMap<?, ?>) map).clone()),
          entry(TreeMap.class, map -> ((TreeMap<?, ?>) map).clone()),
          entry(EnumMap.class, map -> ((EnumMap<?, ?>) map).clone()),
          entry(Date.class, DATE),
          entry(java.sql.Date.class, DATE),
          entry(Time.class, DATE),
          entry(Timestamp.class, DATE),
          entry(Buffer.buffer().getClass(), bytes -> Buffer.buffer(((Buffer) bytes).getBytes())),
          entry(Object.class, lock -> new Object()));

  private static final Pattern IMMUTABLE =
      Pattern.compile("java\\.util\\.(ImmutableCollections\\$|Collections\\$(Empty|Singleton))");

  private ShallowCopiers() {}

  /** Null unless a copy would be of the same class, and behave alike. */
  static @Nullable Copier exact(Object value) {
    if (value.getClass().isArray()) {
      return ShallowCopiers::copyOfArray;
    } else if (value instanceof EnumSet<?>) {
      return ENUM_SET;
    }
    Comparator<?> order = Containers.comparatorOf(value);
    boolean stateless =
        order == null
            || order instanceof Enum<?>
            || ClassFields.declaredBy(order.getClass()).isEmpty();
    return stateless ? BY_CLASS.get(value.getClass()) : null;
  }

  /** Copies into the class that a list, set or map is read as. Null if it is read as no such. */
  static @Nullable Copier plain(Object container) {
    int note = TypeNotes.codeOf(container.getClass());
    if (container instanceof Set<?>) {
      return note == TypeNotes.codeOf(Set.class) ? TO_SET : null;
    } else if (note != TypeNotes.NONE) {
      return null;
    }
    return container instanceof List<?> ? TO_LIST : container instanceof Map<?, ?> ? TO_MAP : null;
  }

  /** An unmodifiable view is not, since what it shows may change. */
  static boolean isImmutable(Object container) {
    return IMMUTABLE.matcher(container.getClass().getName()).lookingAt();
  }

  private static Object copyOfArray(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    return copy;
  }
}
