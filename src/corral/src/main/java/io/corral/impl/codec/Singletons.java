package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a singleton, such as Kotlin's {@code object}, as itself: callers compare it with ==. */
@SuppressWarnings("serial") // A mapper is never serialized.
final class Singletons extends BeanDeserializerModifier {
  private final ClassModel model;

  Singletons(ClassModel model) {
    this.model = model;
  }

  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> own) {
    Object only = instanceOf(bean.getBeanClass());
    return only == null ? own : new Replacing(own, only);
  }

  static boolean replaces(JsonDeserializer<?> reader) {
    return reader instanceof Replacing;
  }

  /** Null unless the class declares no field, has one constant, and lets nobody make another. */
  private @Nullable Object instanceOf(Class<?> type) {
    if (!model.isOpen(type)
        || Modifier.isAbstract(type.getModifiers())
        || !Arrays.stream(type.getDeclaredFields())
            .allMatch(field -> Modifier.isStatic(field.getModifiers()))
        || !Arrays.stream(type.getDeclaredConstructors())
            .allMatch(made -> made.isSynthetic() || Modifier.isPrivate(made.getModifiers()))) {
      return null;
    }
    List<Field> constants =
        Arrays.stream(type.getDeclaredFields())
            .filter(field -> field.getType() == type && Modifier.isFinal(field.getModifiers()))
            .filter(ClassFields::canReach)
            .toList();
    return constants.size() == 1 ? ClassFields.valueOf(constants.get(0), null) : null;
  }

  private final class Replacing extends DelegatingDeserializer {
    private final Object only;

    Replacing(JsonDeserializer<?> own, Object only) {
      super(own);
      this.only = only;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> own) {
      return new Replacing(own, only);
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
      Object read = super.deserialize(in, context);
      // The fields that it inherits may have changed since.
      return Comparison.firstDifference(model, only, read) == null ? only : read;
    }
  }
}
