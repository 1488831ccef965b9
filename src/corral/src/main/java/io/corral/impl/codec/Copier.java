package io.corral.impl.codec;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Copies the values of one shape, which a {@link ValueSurvey} has found, and looks at nothing that
 * it shares. It holds no part of a value, and equals the copier of any value of that shape.
 *
 * <p>A copy is made by the constructors that reading would call, so a field that is left out is new
 * each time.
 *
 * <p>A hit parses the JSON instead if the value has a cycle, a mutable object as a map's key, or
 * nesting deeper than 64 objects. It also does for a field or class with its own serializer or
 * deserializer, a factory method as its {@code JsonCreator}, or the annotations {@code
 * JsonUnwrapped}, {@code JsonAnySetter} and {@code JacksonInject}, and for a left-out field that a
 * setter or builder fills, or that is a record's component.
 *
 * <p>Of mutable library types, only arrays, {@code Date}, {@code Optional}, {@code Buffer}, {@code
 * JsonObject}, {@code JsonArray} and the ordinary collections are copied. A concurrent collection
 * and a {@code JsonNode} are not, and neither is a {@code HashSet} or {@code HashMap} that a
 * constructor makes from its argument.
 */
interface Copier extends UnaryOperator<Object> {
  /** For what cannot change. */
  Copier SHARE = original -> original;

  /** Copies what an object holds at an index. The last copier serves all later ones too. */
  static @Nullable Object copyAt(List<Copier> copiers, int index, @Nullable Object held) {
    Copier copier = copiers.get(Math.min(index, copiers.size() - 1));
    return held == null || copier == SHARE ? held : copier.apply(held);
  }

  record OfFields(ClassPlan plan, List<Copier> fields) implements Copier {
    @Override
    public Object apply(Object original) {
      return plan.copy(original, fields);
    }
  }

  record OfItems(Copier shallow, List<Copier> items) implements Copier {
    @Override
    @SuppressWarnings("unchecked") // It gets copies of its own items.
    public Object apply(Object original) {
      // A shallow copy would call hashCode on the originals, which many threads may be reading.
      boolean hashed = original instanceof Set<?> && !(original instanceof SortedSet<?>);
      Collection<@Nullable Object> copy =
          hashed ? new LinkedHashSet<>() : (Collection<@Nullable Object>) shallow.apply(original);
      copy.clear();
      int index = 0;
      for (Object item : (Collection<?>) original) {
        copy.add(copyAt(items, index++, item));
      }
      return copy;
    }
  }

  /** For a map whose keys are shared. */
  record OfValues(Copier shallow, List<Copier> values) implements Copier {
    @Override
    @SuppressWarnings("unchecked") // It gets copies of its own values.
    public Object apply(Object original) {
      Map<?, @Nullable Object> copy = (Map<?, @Nullable Object>) shallow.apply(original);
      int index = 0;
      for (Map.Entry<?, @Nullable Object> entry : copy.entrySet()) {
        entry.setValue(copyAt(values, index++, entry.getValue()));
      }
      return copy;
    }
  }

  record OfArray(List<Copier> items) implements Copier {
    @Override
    public Object apply(Object original) {
      @Nullable Object[] copy = ((Object[]) original).clone();
      for (int i = 0; i < copy.length; i++) {
        copy[i] = copyAt(items, i, copy[i]);
      }
      return copy;
    }
  }

  /** For an {@code Optional}, a {@code JsonObject} or a {@code JsonArray}. */
  record OfWrapper(Copier content) implements Copier {
    /** Null if it is no wrapper, or an empty one. */
    static @Nullable Object contentOf(Object value) {
      if (value.getClass() == JsonObject.class) {
        return ((JsonObject) value).getMap();
      } else if (value.getClass() == JsonArray.class) {
        return ((JsonArray) value).getList();
      }
      return value instanceof Optional<?> optional ? optional.orElse(null) : null;
    }

    @Override
    @SuppressWarnings("unchecked") // It is a copy of such a map.
    public Object apply(Object original) {
      if (original instanceof JsonObject json) {
        return new JsonObject((Map<String, Object>) content.apply(json.getMap()));
      }
      return original instanceof JsonArray json
          ? new JsonArray((List<?>) content.apply(json.getList()))
          : ((Optional<?>) original).map(content);
    }
  }
}
