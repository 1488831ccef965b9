package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.deser.std.UntypedObjectDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.CollectionType;
import com.fasterxml.jackson.databind.type.MapType;
import com.fasterxml.jackson.databind.type.ReferenceType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows {@link TypeNotes}, which a reader is given as an attribute under that class. */
final class NoteReading extends SimpleModule {
  private static final long serialVersionUID = 1L;

  private static final Set<Class<?>> UNTYPED =
      Set.of(Object.class, Serializable.class, Comparable.class);

  @Override
  public void setupModule(SetupContext context) {
    context.addBeanDeserializerModifier(new Wrapping());
  }

  /** Whether Jackson would put an empty object, such as {@code Optional.empty()}, for a null. */
  static boolean readsNullAsObject(JavaType type) {
    return type.isReferenceType() || type.hasRawClass(JsonNode.class);
  }

  static boolean isNotedNull(DeserializationContext context) {
    return noted(context.getParser(), context, type -> type == Void.class) != null;
  }

  /** The type that is noted for the parser's value, if the place has a use for it. */
  private static @Nullable Class<?> noted(
      JsonParser in, DeserializationContext context, Predicate<Class<?>> isOfUse) {
    if (!(context.getAttribute(TypeNotes.class) instanceof TypeNotes notes)) {
      return null;
    }
    int note = notes.find(in.currentTokenLocation().getByteOffset());
    Class<?> type = notes.typeOf(note);
    if (type == null || !isOfUse.test(type)) {
      return null;
    }
    notes.markUsed(note);
    return type;
  }

  private static final class Wrapping extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> own) {
      if (UNTYPED.contains(bean.getBeanClass())) {
        return new Untyped();
      }
      return TypeNotes.leavesOpen(bean.getBeanClass())
          ? new Following(bean.getType(), own, null)
          : own;
    }

    @Override
    public JsonDeserializer<?> modifyCollectionDeserializer(
        DeserializationConfig config,
        CollectionType type,
        BeanDescription bean,
        JsonDeserializer<?> own) {
      return new Following(type, own, null);
    }

    @Override
    public JsonDeserializer<?> modifyMapDeserializer(
        DeserializationConfig config, MapType type, BeanDescription bean, JsonDeserializer<?> own) {
      return new Following(type, own, null);
    }

    @Override
    public JsonDeserializer<?> modifyReferenceDeserializer(
        DeserializationConfig config,
        ReferenceType type,
        BeanDescription bean,
        JsonDeserializer<?> own) {
      return new Following(type, own, null);
    }
  }

  /** For a declared type such as {@code Date} or {@code Set}. */
  @SuppressWarnings("serial") // A mapper is never serialized.
  private static final class Following extends DelegatingDeserializer {
    /** For a collection or a map, the class that Jackson has chosen for the declared one. */
    private final JavaType type;

    private final @Nullable BeanProperty property;
    private final Predicate<Class<?>> isOfUse;

    Following(JavaType type, JsonDeserializer<?> own, @Nullable BeanProperty property) {
      super(own);
      this.type = type;
      this.property = property;
      Class<?> raw = type.getRawClass();
      Class<?> family =
          type.isCollectionLikeType() ? Collection.class : type.isMapLikeType() ? Map.class : raw;
      this.isOfUse = noted -> family.isAssignableFrom(noted) && !noted.isAssignableFrom(raw);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> own) {
      return new Following(type, own, property);
    }

    @Override
    public JsonDeserializer<?> createContextual(
        DeserializationContext context, @Nullable BeanProperty place) throws JsonMappingException {
      return new Following(
          type, context.handleSecondaryContextualization(_delegatee, place, type), place);
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
      Class<?> noted = noted(in, context, isOfUse);
      return noted == null
          ? super.deserialize(in, context)
          : context
              .findContextualValueDeserializer(as(noted, context.getTypeFactory()), property)
              .deserialize(in, context);
    }

    /**
     * Jackson fills the collection of a getter that has no setter. Its field may have been read
     * already, so the items replace those that are there.
     */
    @Override
    @SuppressWarnings("unchecked") // Both are of the getter's type.
    public Object deserialize(JsonParser in, DeserializationContext context, Object into)
        throws IOException {
      if (!type.isContainerType()) {
        return super.deserialize(in, context, into);
      }
      Object read = deserialize(in, context);
      try {
        // Added first too, since a view of keys can be cleared but not filled.
        if (into instanceof Map<?, ?> map) {
          replace(map::clear, () -> ((Map<Object, Object>) map).putAll((Map<?, ?>) read));
        } else if (into instanceof Collection<?> all && !((Collection<?>) read).isEmpty()) {
          replace(all::clear, () -> ((Collection<Object>) all).addAll((Collection<?>) read));
        }
      } catch (UnsupportedOperationException computed) {
        return into;
      }
      return into;
    }

    private static void replace(Runnable clear, Runnable fill) {
      fill.run();
      clear.run();
      fill.run();
    }

    @Override
    public @Nullable Object getNullValue(DeserializationContext context)
        throws JsonMappingException {
      return readsNullAsObject(type) && isNotedNull(context) ? null : super.getNullValue(context);
    }

    private JavaType as(Class<?> noted, TypeFactory types) {
      if (type.isMapLikeType()) {
        return types.constructParametricType(noted, type.getKeyType(), type.getContentType());
      }
      return type.isCollectionLikeType()
          ? types.constructParametricType(noted, type.getContentType())
          : types.constructType(noted);
    }
  }

  /** For a place that may hold anything. With no note, a number still keeps all its digits. */
  private static final class Untyped extends UntypedObjectDeserializer {
    private static final long serialVersionUID = 1L;

    Untyped() {
      super((JavaType) null, null);
    }

    /** Left alone, it reads lists and maps itself, through {@link #deserialize}. */
    @Override
    public void resolve(DeserializationContext context) {}

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
      Class<?> noted =
          noted(in, context, type -> type != Double.class || in.hasToken(JsonToken.VALUE_STRING));
      if (noted == Object.class) {
        in.skipChildren();
        return new Object();
      }
      if (noted != null) {
        return context.readValue(in, noted);
      }
      return in.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
          ? JsonValues.fraction(in)
          : super.deserialize(in, context);
    }
  }
}
