package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.type.WritableTypeId;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.Deserializers;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.Serializers;
import com.fasterxml.jackson.databind.type.CollectionType;
import com.fasterxml.jackson.databind.type.MapType;
import java.io.IOException;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * Lets one of Corral's mappers hand an object to the user's, if that has a deserializer for it. The
 * object goes there whole, since such code expects its own mapper's names and formats within.
 */
@SuppressWarnings("serial") // A mapper is never serialized.
final class BorrowedTypes extends SimpleModule {
  private final UserMapper user;
  private final ObjectMapper theirs;
  private final boolean bare;

  /** If {@code bare}, it takes only what has no fields to go by, as a serializer may round. */
  BorrowedTypes(UserMapper user, boolean bare) {
    this.user = user;
    this.theirs = user.copy();
    this.bare = bare;
  }

  @Override
  public void setupModule(SetupContext context) {
    context.addSerializers(new WriterLookup());
    context.addDeserializers(new ReaderLookup());
    user.additions().abstractTypeResolvers().forEach(context::addAbstractTypeResolver);
  }

  private boolean borrows(JavaType type) {
    return user.deserializedAs(type.getRawClass()).stream()
        .anyMatch(each -> !bare || !hasFieldsToGoBy(each));
  }

  private boolean hasFieldsToGoBy(Class<?> type) {
    return canBeMade(type)
        && user.fieldsOf(type).parts().stream()
            .map(part -> part.field().getType())
            .allMatch(held -> user.isKeptExactly(held) || canBeMade(held));
  }

  private boolean canBeMade(Class<?> type) {
    return user.isOpen(type)
        && !ClassFields.holdsItsSurroundings(type)
        && (!Modifier.isAbstract(type.getModifiers()) || SealedTypes.isSealed(type));
  }

  private JavaType inTheirTerms(JavaType type) {
    return theirs.getTypeFactory().constructParametricType(type.getRawClass(), type.getBindings());
  }

  private final class WriterLookup extends Serializers.Base {
    @Override
    public @Nullable JsonSerializer<?> findSerializer(
        SerializationConfig config, JavaType type, BeanDescription bean) {
      return borrows(type) ? new BorrowedWriter(theirs.writerFor(inTheirTerms(type))) : null;
    }
  }

  /** A library's collection is made by its module, of items that Corral has read. */
  private final class ReaderLookup extends Deserializers.Base {
    @Override
    public @Nullable JsonDeserializer<?> findBeanDeserializer(
        JavaType type, DeserializationConfig config, BeanDescription bean) {
      return borrows(type) ? new BorrowedReader(theirs.readerFor(inTheirTerms(type))) : null;
    }

    @Override
    public @Nullable JsonDeserializer<?> findCollectionDeserializer(
        CollectionType type,
        DeserializationConfig config,
        BeanDescription bean,
        TypeDeserializer typing,
        JsonDeserializer<?> items)
        throws JsonMappingException {
      Deserializers module = moduleFor(type);
      return module == null
          ? null
          : module.findCollectionDeserializer(type, config, bean, typing, items);
    }

    @Override
    public @Nullable JsonDeserializer<?> findMapDeserializer(
        MapType type,
        DeserializationConfig config,
        BeanDescription bean,
        KeyDeserializer keys,
        TypeDeserializer typing,
        JsonDeserializer<?> values)
        throws JsonMappingException {
      Deserializers module = moduleFor(type);
      return module == null
          ? null
          : module.findMapDeserializer(type, config, bean, keys, typing, values);
    }

    private @Nullable Deserializers moduleFor(JavaType type) {
      return user.hasDeserializer(type.getRawClass()) ? user.moduleFor(type.getRawClass()) : null;
    }
  }

  private static final class BorrowedWriter extends JsonSerializer<Object> {
    private final ObjectWriter writer;

    BorrowedWriter(ObjectWriter writer) {
      this.writer = writer.without(SerializationFeature.WRAP_ROOT_VALUE);
    }

    @Override
    public void serialize(Object value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeRawValue(writer.writeValueAsString(value));
    }

    /** The JSON may have any shape, so its type's name goes around it, as around a string. */
    @Override
    public void serializeWithType(
        Object value, JsonGenerator out, SerializerProvider provider, TypeSerializer typing)
        throws IOException {
      WritableTypeId id = typing.writeTypePrefix(out, typing.typeId(value, JsonToken.VALUE_STRING));
      serialize(value, out, provider);
      typing.writeTypeSuffix(out, id);
    }
  }

  private final class BorrowedReader extends JsonDeserializer<Object> {
    private final ObjectReader reader;

    BorrowedReader(ObjectReader reader) {
      this.reader = reader.without(DeserializationFeature.UNWRAP_ROOT_VALUE);
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
      // A deserializer may ask its parser for the mapper, and must get the user's.
      try (JsonParser part = context.bufferAsCopyOfValue(in).asParser(theirs)) {
        return reader.readValue(part);
      }
    }
  }
}
