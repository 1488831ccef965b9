package io.corral.impl.codec;

import io.corral.impl.codec.ClassFields.Part;
import io.corral.impl.config.Text;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import javax.xml.datatype.XMLGregorianCalendar;
import org.jspecify.annotations.Nullable;

/** Compares a value with what was read back from its JSON, field by field. */
final class Comparison {
  private static final int HASHED_DEPTH = 3;

  /** From an object that was read to the one that it is being compared with, to end cycles. */
  private final IdentityHashMap<Object, Object> paired = new IdentityHashMap<>();

  private final ClassModel model;
  private final boolean exact;

  /** How many of the objects around this place have a deserializer in the user's mapper. */
  private int vouchers;

  /**
   * @param path from the value to the place, such as {@code .lines[2].fee}
   * @param fault what is wrong there, and the way out
   */
  record Difference(String path, String fault) {
    private Difference under(String step) {
      return new Difference(step + path, fault);
    }
  }

  /**
   * What the place of a value says about it.
   *
   * @param ignored the names that the user has left out of it
   * @param inJson whether it is within a {@code JsonObject}, to which a number is its digits
   */
  private record Surroundings(Set<String> ignored, boolean inJson) {
    static final Surroundings PLAIN = new Surroundings(Set.of(), false);
    static final Surroundings JSON = new Surroundings(Set.of(), true);
  }

  private Comparison(ClassModel model, boolean exact) {
    this.model = model;
    this.exact = exact;
  }

  /** Null if there is none. */
  static @Nullable Difference firstDifference(ClassModel model, Object given, Object read) {
    return new Comparison(model, /* exact= */ false).compare(given, read, Surroundings.PLAIN);
  }

  /** Whether there is none, not even in the class or order of a container, or within JSON. */
  static boolean isExact(ClassModel model, Object given, Object read) {
    return new Comparison(model, /* exact= */ true).compare(given, read, Surroundings.PLAIN)
        == null;
  }

  @SuppressWarnings("ReferenceEquality") // The same object needs no more looking at.
  private @Nullable Difference compare(
      @Nullable Object given, @Nullable Object read, Surroundings place) {
    if (given == read) {
      return null;
    }
    if (given == null || read == null || (exact && given.getClass() != read.getClass())) {
      return otherClass(given, read);
    }
    int vouches = model.hasDeserializer(given.getClass()) ? 1 : 0;
    vouchers += vouches;
    Difference found = objects(given, read, place);
    vouchers -= vouches;
    return found;
  }

  private @Nullable Difference objects(Object given, Object read, Surroundings place) {
    if (place.inJson
        && given instanceof Number one
        && read instanceof Number other
        && !one.equals(other)) {
      return same(new BigDecimal(one.toString()).compareTo(new BigDecimal(other.toString())) == 0);
    }
    ClassFields fields = model.fieldsOf(given.getClass());
    boolean sameClass = given.getClass() == read.getClass();
    if (fields.kind() == ClassFields.ClassKind.CUSTOM && sameClass) {
      return null;
    }
    if (given instanceof Collection<?> || given instanceof Map<?, ?>) {
      Difference found = containers(given, read, place);
      return found == null && sameClass ? parts(given, read, fields, place) : found;
    }
    if (given instanceof Map.Entry<?, ?> one && fields.kind() == ClassFields.ClassKind.CLOSED) {
      return read instanceof Map.Entry<?, ?> other
          ? entries(one, other, place)
          : otherClass(given, read);
    }
    if (!sameClass) {
      return given instanceof Buffer ? same(given.equals(read)) : otherClass(given, read);
    }
    Difference found =
        fields.kind() == ClassFields.ClassKind.OPEN ? null : closed(given, read, place);
    return found == null ? parts(given, read, fields, place) : found;
  }

  @SuppressWarnings("ReferenceEquality") // A cycle is made of identities.
  private @Nullable Difference parts(
      Object given, Object read, ClassFields fields, Surroundings place) {
    if (fields.parts().isEmpty()
        || (!(given instanceof Record) && paired.put(read, given) == given)) {
      return null;
    }
    for (Part part : fields.parts()) {
      if (part.custom() || (part.name() != null && place.ignored.contains(part.name()))) {
        continue;
      }
      Surroundings within =
          part.ignoredWithin().isEmpty()
              ? Surroundings.PLAIN
              : new Surroundings(part.ignoredWithin(), false);
      Difference found = compare(part.of(given), part.of(read), within);
      if (found != null) {
        paired.remove(read);
        return found.under("." + part.field().getName());
      }
    }
    return null;
  }

  /** Two objects of one class, whose state can be seen only through its methods. */
  private @Nullable Difference closed(Object given, Object read, Surroundings place) {
    if (given.getClass() == Object.class) {
      return null;
    } else if (given instanceof Object[] items) {
      return inOrder(Arrays.asList(items), Arrays.asList((Object[]) read), place);
    } else if (given instanceof Optional<?> one) {
      return compare(one.orElse(null), ((Optional<?>) read).orElse(null), place);
    } else if (given instanceof AtomicReference<?> one) {
      return compare(one.get(), ((AtomicReference<?>) read).get(), place);
    } else if (exact && given instanceof JsonObject one) {
      return compare(one.getMap(), ((JsonObject) read).getMap(), place);
    } else if (exact && given instanceof JsonArray one) {
      return compare(one.getList(), ((JsonArray) read).getList(), place);
    } else if (given instanceof JsonObject one) {
      return compare(viewOf(one), viewOf((JsonObject) read), Surroundings.JSON);
    } else if (given instanceof JsonArray one) {
      return compare(
          one.stream().toList(), ((JsonArray) read).stream().toList(), Surroundings.JSON);
    } else if (given instanceof ByteBuffer one
        && !one.order().equals(((ByteBuffer) read).order())) {
      return same(false);
    } else if (given instanceof Pattern one && one.flags() != ((Pattern) read).flags()) {
      return same(false);
    }
    return same(
        hasOnlyText(given)
            ? given.toString().equals(read.toString())
            : Objects.deepEquals(given, read) || (vouchers > 0 && hasOnlyIdentity(given)));
  }

  /** Nothing can show that two such objects are alike, so their deserializer is believed. */
  private static boolean hasOnlyIdentity(Object value) {
    try {
      return !value.getClass().isArray()
          && value.getClass().getMethod("equals", Object.class).getDeclaringClass() == Object.class;
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("every class has equals", e);
    }
  }

  private @Nullable Difference containers(Object given, Object read, Surroundings place) {
    String lost = Containers.lostBetween(given, read);
    if (lost != null) {
      return new Difference("", "is " + a(given) + lost);
    }
    if (given instanceof Map<?, ?> map) {
      return inAnyOrder(
          given,
          read,
          map.entrySet(),
          ((Map<?, ?>) read).entrySet(),
          (a, b) -> entries(a, b, place));
    }
    Collection<?> items = (Collection<?>) given;
    return given instanceof Set<?>
        ? inAnyOrder(
            given, read, items, (Collection<?>) read, (a, b) -> under("[]", compare(a, b, place)))
        : inOrder(items, (Collection<?>) read, place);
  }

  private @Nullable Difference entries(
      Map.Entry<?, ?> given, Map.Entry<?, ?> read, Surroundings place) {
    Object key = given.getKey();
    Difference found = compare(key, read.getKey(), Surroundings.PLAIN);
    if (found != null) {
      return found.under("[a key]");
    }
    found = compare(given.getValue(), read.getValue(), place);
    return found == null
        ? null
        : found.under(key instanceof String name ? "[" + Text.quote(name) + "]" : "[]");
  }

  private @Nullable Difference inOrder(
      Collection<?> given, Collection<?> read, Surroundings place) {
    if (given.size() != read.size()) {
      return otherSize(given, read);
    }
    Iterator<?> others = read.iterator();
    int index = 0;
    for (Object item : given) {
      Difference found = compare(item, others.next(), place);
      if (found != null) {
        return found.under("[" + index + "]");
      }
      index++;
    }
    return null;
  }

  /** The order may differ only where the containers have none, as after {@code Set.copyOf}. */
  private <T extends @Nullable Object> @Nullable Difference inAnyOrder(
      Object givenWhole,
      Object readWhole,
      Collection<? extends T> given,
      Collection<? extends T> read,
      BiFunction<T, T, @Nullable Difference> comparison) {
    if (given.size() != read.size()) {
      return otherSize(given, read);
    }
    Iterator<? extends T> others = read.iterator();
    for (T item : given) {
      Difference found = comparison.apply(item, others.next());
      if (found != null) {
        boolean ordered =
            exact || Containers.hasOrder(givenWhole) || Containers.hasOrder(readWhole);
        return !ordered && match(given, read, comparison) ? null : found;
      }
    }
    return null;
  }

  private <T extends @Nullable Object> boolean match(
      Collection<? extends T> given,
      Collection<? extends T> read,
      BiFunction<T, T, @Nullable Difference> comparison) {
    Map<Integer, List<T>> unmatched = new HashMap<>();
    for (T item : read) {
      unmatched.computeIfAbsent(hash(item, HASHED_DEPTH), hash -> new ArrayList<>()).add(item);
    }
    for (T item : given) {
      Iterator<T> candidates =
          unmatched.getOrDefault(hash(item, HASHED_DEPTH), List.of()).iterator();
      do {
        if (!candidates.hasNext()) {
          return false;
        }
      } while (comparison.apply(item, candidates.next()) != null);
      candidates.remove();
    }
    return true;
  }

  /** Equal for values that are, even if their class has no {@code hashCode}. */
  private int hash(@Nullable Object value, int depth) {
    if (value == null || depth == 0) {
      return 0;
    } else if (TypeSurvey.isLeaf(value.getClass())) {
      return value.hashCode();
    } else if (value instanceof Map.Entry<?, ?> entry) {
      return hash(entry.getKey(), depth);
    } else if (value instanceof Collection<?> items) {
      return items.stream().mapToInt(item -> hash(item, depth - 1)).sum();
    }
    int hash = 0;
    if (model.isOpen(value.getClass())) {
      for (Part part : model.fieldsOf(value.getClass()).parts()) {
        hash = 31 * hash + (part.custom() ? 0 : hash(part.of(value), depth - 1));
      }
    }
    return hash;
  }

  /** As its own methods show it: an enum as its name, and a map as a {@code JsonObject}. */
  private static Map<String, Object> viewOf(JsonObject json) {
    Map<String, Object> view = new LinkedHashMap<>();
    json.forEach(entry -> view.put(entry.getKey(), entry.getValue()));
    return view;
  }

  /** These have no {@code equals}, or one that overlooks a zone or looks up a host. */
  private static boolean hasOnlyText(Object value) {
    return value instanceof CharSequence
        || value instanceof URL
        || value instanceof XMLGregorianCalendar
        || value instanceof Pattern
        || value.getClass().getPackageName().equals("java.util.concurrent.atomic");
  }

  private static @Nullable Difference under(String step, @Nullable Difference found) {
    return found == null ? null : found.under(step);
  }

  private static @Nullable Difference same(boolean isSame) {
    return isSame
        ? null
        : new Difference("", "would be read as another value; " + Refusals.WAYS_OUT);
  }

  private static Difference otherSize(Collection<?> given, Collection<?> read) {
    return new Difference(
        "",
        "has %d items, but would be read with %d; %s"
            .formatted(given.size(), read.size(), Refusals.WAYS_OUT));
  }

  private static Difference otherClass(@Nullable Object given, @Nullable Object read) {
    String wayOut = given == null || read == null ? Refusals.WAYS_OUT : Refusals.DECLARE_IT;
    return new Difference(
        "", "is " + a(given) + ", but would be read as " + a(read) + "; " + wayOut);
  }

  static String a(@Nullable Object value) {
    if (value == null) {
      return "null";
    }
    Class<?> type = value.getClass();
    String name = type.isAnonymousClass() ? type.getName() : type.getSimpleName();
    return ("AEIO".indexOf(name.charAt(0)) >= 0 ? "an " : "a ") + name;
  }
}
