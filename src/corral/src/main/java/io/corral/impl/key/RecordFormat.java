package io.corral.impl.key;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as a key: the {@link RowText} of its components. A record of one component has that
 * component's text, so that {@code UserId(42)} is named by the column that it wraps.
 */
final class RecordFormat implements KeyFormat {
  private final List<KeyFormat> formats;
  private final Constructor<?> constructor;

  /** Not the accessors: an overridden one could give two unequal keys one text. */
  private final List<Field> fields = new ArrayList<>();

  /** With a format for each component. */
  RecordFormat(Class<?> type, List<KeyFormat> formats) {
    this.formats = List.copyOf(formats);
    RecordComponent[] components = type.getRecordComponents();
    try {
      constructor =
          type.getDeclaredConstructor(
              Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
      constructor.setAccessible(true);
      for (RecordComponent component : components) {
        Field field = type.getDeclaredField(component.getName());
        field.setAccessible(true);
        fields.add(field);
      }
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw new IllegalArgumentException(
          "the fields of " + type.getName() + " cannot be read; open its package to Corral", e);
    }
  }

  @Override
  public String write(Object key) {
    List<@Nullable String> parts = new ArrayList<>(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      Object part = valueOf(fields.get(i), key);
      parts.add(part == null ? null : formats.get(i).write(part));
    }
    if (!isWrapper()) {
      return RowText.join(parts);
    }
    String only = parts.get(0);
    // In a row, it would look like a record that is null itself.
    if (only == null) {
      throw new IllegalArgumentException(
          "the only component of " + key.getClass().getSimpleName() + " is null");
    }
    return only;
  }

  @Override
  public Object read(String text) {
    List<@Nullable String> parts = isWrapper() ? List.of(text) : RowText.split(text);
    @Nullable Object[] values = new Object[fields.size()];
    // A row of no parts looks like one of a single null.
    if (parts.size() != Math.max(1, values.length)) {
      throw new IllegalArgumentException("it has " + parts.size() + " parts");
    }
    for (int i = 0; i < values.length; i++) {
      String part = parts.get(i);
      values[i] = part == null ? null : formats.get(i).read(part);
    }
    try {
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("the record's constructor refuses it", e);
    }
  }

  @Override
  public String shape() {
    return isWrapper()
        ? formats.get(0).shape()
        : fields.stream().map(Field::getName).collect(joining(",", "(", ")"));
  }

  private boolean isWrapper() {
    return fields.size() == 1;
  }

  private static @Nullable Object valueOf(Field field, Object key) {
    try {
      return field.get(key);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("the field was made accessible", e);
    }
  }
}
